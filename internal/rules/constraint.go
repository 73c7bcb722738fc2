package rules

import (
	"math"
	"slices"
	"strconv"

	"github.com/karpkit/karpkit/internal/catalog"
	"github.com/karpkit/karpkit/nodepool"
)

// constraint is the set of values that a label may have. It follows Karpenter's
// scheduling.Requirement, including where that departs from Kubernetes: an
// empty set means that the label is absent, however it came to be empty.
type constraint struct {
	// values are the only ones allowed if closed, and else the ones excluded.
	values []string
	closed bool
	// low and high are inclusive, and count only if bounded.
	bounded   bool
	low, high int
	// demanded is true if something that went into the constraint needs the
	// label to be present.
	demanded bool
}

// newConstraint fails on a requirement that Karpenter would refuse.
func newConstraint(operator nodepool.Operator, values []string) (constraint, bool) {
	switch operator {
	case nodepool.In:
		return constraint{closed: true, values: values, demanded: true}, len(values) > 0
	case nodepool.NotIn:
		return constraint{values: slices.Clip(values)}, true
	case nodepool.Exists:
		return constraint{demanded: true}, true
	case nodepool.DoesNotExist:
		return constraint{closed: true}, true
	}
	if len(values) != 1 {
		return constraint{}, false
	}
	n, err := strconv.Atoi(values[0])
	c := constraint{bounded: true, low: math.MinInt, high: math.MaxInt, demanded: true}
	switch operator {
	case nodepool.Gt:
		c.low = min(n, math.MaxInt-1) + 1
	case nodepool.Gte:
		c.low = n
	case nodepool.Lt:
		c.high = n - 1
	case nodepool.Lte:
		c.high = n
	default:
		return constraint{}, false
	}
	return c, err == nil && n >= 0
}

// and returns the intersection. It may append to c's values, so each
// constraint is extended at most once.
func (c constraint) and(other constraint) constraint {
	both := constraint{demanded: c.demanded || other.demanded}
	switch {
	case c.closed:
		both.closed, both.values = true, other.filter(c.values)
	case other.closed:
		both.closed, both.values = true, c.filter(other.values)
	default:
		both.values = append(c.values, other.values...) //nolint:gocritic // shared on purpose, to stay linear
		both.low, both.high = math.MinInt, math.MaxInt
		for _, side := range []constraint{c, other} {
			if side.bounded {
				both.bounded, both.low, both.high = true, max(both.low, side.low), min(both.high, side.high)
			}
		}
		if both.low > both.high {
			return constraint{closed: true, demanded: true}
		}
		if both.bounded {
			both.values = constraint{bounded: true, low: both.low, high: both.high}.filter(both.values)
		}
	}
	return both
}

// filter returns those of the values that c allows.
func (c constraint) filter(values []string) []string {
	listed := slices.Clone(c.values)
	slices.Sort(listed)
	var kept []string
	for _, value := range values {
		if _, found := slices.BinarySearch(listed, value); found == c.closed && c.inBounds(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func (c constraint) inBounds(value string) bool {
	if !c.bounded {
		return true
	}
	n, err := strconv.Atoi(value)
	return err == nil && c.low <= n && n <= c.high
}

func (c constraint) allows(value string) bool {
	return slices.Contains(c.values, value) == c.closed && c.inBounds(value)
}

func (c constraint) allowsAny(values ...string) bool { return slices.ContainsFunc(values, c.allows) }

func (c constraint) isEmpty() bool { return c.closed && len(c.values) == 0 }

// allowsAbsence reports whether a type without the label matches. It does if
// any value is excluded, even beside a bound that the value is within.
func (c constraint) allowsAbsence() bool { return c.closed == (len(c.values) == 0) }

// types returns the instance types whose label the constraint allows.
func (c constraint) types(label *catalog.Label) catalog.Set {
	var types catalog.Set
	switch {
	case c.closed:
		types = label.In(c.values...)
	case c.bounded:
		types = label.Between(c.low, c.high).Without(label.In(c.values...))
	default:
		types = label.Present().Without(label.In(c.values...))
	}
	if c.allowsAbsence() {
		types = types.Or(catalog.All().Without(label.Present()))
	}
	return types
}

// isRange reports whether the constraint has both bounds.
func (c constraint) isRange() bool { return c.bounded && c.low > math.MinInt && c.high < math.MaxInt }
