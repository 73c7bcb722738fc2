package drift

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/nodepool"
)

// constraint is what all of a pool's requirements on one label allow together.
type constraint struct {
	// only holds the values that every In lists. It is nil if any value will do.
	only, excluded map[string]bool
	// low and high are inclusive, and count only if bounded.
	bounded   bool
	low, high int
	// listed holds every value that is named.
	listed    []string
	minValues int64
	// free is set if there is no requirement, and unsure if one cannot be read.
	free, unsure bool
}

func newConstraint(items []*tree.Node) constraint {
	c := constraint{excluded: map[string]bool{}, high: math.MaxInt, free: len(items) == 0}
	for _, item := range items {
		var values []string
		for _, value := range item.Get("values").Items() {
			values = append(values, value.Text)
		}
		c.listed = append(c.listed, values...)
		least, _ := item.Get("minValues").Int()
		c.minValues = max(c.minValues, least)
		if !c.add(nodepool.Operator(item.Get("operator").Str()), values) || len(placeholders(item)) > 0 {
			c.unsure = true
		}
	}
	return c
}

// add narrows the constraint, and reports whether the requirement makes sense.
func (c *constraint) add(operator nodepool.Operator, values []string) bool {
	switch operator {
	case nodepool.Exists:
	case nodepool.DoesNotExist:
		c.only = map[string]bool{}
	case nodepool.In:
		both := make(map[string]bool, len(values))
		for _, value := range values {
			if !c.closed() || c.only[value] {
				both[value] = true
			}
		}
		c.only = both
	case nodepool.NotIn:
		for _, value := range values {
			c.excluded[value] = true
		}
	default:
		return len(values) == 1 && c.bound(operator, values[0])
	}
	return true
}

func (c *constraint) bound(operator nodepool.Operator, value string) bool {
	n, err := strconv.Atoi(value)
	switch c.bounded = true; operator {
	case nodepool.Gt:
		c.low = max(c.low, min(n, math.MaxInt-1)+1)
	case nodepool.Gte:
		c.low = max(c.low, n)
	case nodepool.Lt:
		c.high = min(c.high, n-1)
	case nodepool.Lte:
		c.high = min(c.high, n)
	default:
		return false
	}
	return err == nil && n >= 0
}

func (c constraint) closed() bool { return c.only != nil }

func (c constraint) allows(value string) bool {
	return (!c.closed() || c.only[value]) && !c.excluded[value] && c.inBounds(value)
}

func (c constraint) inBounds(value string) bool {
	n, err := strconv.Atoi(value)
	return !c.bounded || err == nil && c.low <= n && n <= c.high
}

// allowsAbsence reports whether a node without the label passes. Karpenter
// lets it if the sum of the requirements allows nothing, or excludes something.
func (c constraint) allowsAbsence() bool {
	switch {
	case c.free, c.low > c.high && c.high >= 0:
		return true
	case c.closed():
		return !slices.ContainsFunc(c.listed, c.allows)
	default:
		return slices.ContainsFunc(c.listed, func(value string) bool { return c.excluded[value] && c.inBounds(value) })
	}
}

// telling returns a value from every range that the constraints treat alike:
// those that they name, the numbers beside those, and one that is neither.
func telling(a, b constraint) []string {
	values := map[string]bool{"\x00": true} // no label has it
	for _, value := range slices.Concat(a.listed, b.listed) {
		values[value] = true
		if n, err := strconv.Atoi(value); err == nil && n >= 0 && n < math.MaxInt && (a.bounded || b.bounded) {
			values[strconv.Itoa(max(n-1, 0))], values[strconv.Itoa(n+1)] = true, true
		}
	}
	return slices.Sorted(maps.Keys(values))
}

// String says what a closed or bounded constraint allows, to follow "is".
func (c constraint) String() string {
	if c.closed() {
		return quoteAll(slices.DeleteFunc(slices.Sorted(maps.Keys(c.only)), func(value string) bool { return !c.allows(value) }), "or")
	}
	var parts []string
	if c.low > 0 || c.high == math.MaxInt {
		parts = append(parts, "at least "+strconv.Itoa(c.low))
	}
	if c.high < math.MaxInt {
		parts = append(parts, "at most "+strconv.Itoa(c.high))
	}
	if len(c.excluded) > 0 {
		parts = append(parts, "other than "+quoteAll(slices.Sorted(maps.Keys(c.excluded)), "and"))
	}
	return strings.Join(parts, " and ")
}
