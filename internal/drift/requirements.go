package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karpkit/karpkit/internal/ami"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

func requirementKey(item *tree.Node) string { return release.StableLabel(item.Get("key").Str()) }

func requirementsByKey(list *tree.Node) map[string][]*tree.Node {
	byKey := map[string][]*tree.Node{}
	for _, item := range list.Items() {
		byKey[requirementKey(item)] = append(byKey[requirementKey(item)], item)
	}
	return byKey
}

// requirementChanges returns a change for each label whose requirements differ.
func (c *comparison) requirementChanges(p *pair, list difference) []Change {
	if list.old != nil && !list.old.Is(tree.List) || list.new != nil && !list.new.Is(tree.List) {
		return []Change{list.change(c.requirementVerdict(Verdict{MayReplace, "nodes whose labels do not meet the new requirements drift"}))}
	}
	olds, news := requirementsByKey(list.old), requirementsByKey(list.new)
	var changes []Change
	for i, item := range slices.Concat(list.new.Items(), list.old.Items()) {
		key := requirementKey(item)
		was, is := olds[key], news[key]
		delete(olds, key)
		delete(news, key)
		if was == nil && is == nil {
			continue
		}
		d := list.child(list.path, group(was), group(is))
		if is != nil {
			d.path, d.at = tree.ItemPath(list.path, i), item
		}
		if v, differs := compareRequirements(key, p.old, was, is); differs {
			changes = append(changes, d.change(c.requirementVerdict(v)))
		}
	}
	return changes
}

func (c *comparison) requirementVerdict(v Verdict) Verdict {
	if v.Effect != Keeps && c.version().Before(0, 30, 0) {
		return notNoticed("0.30")
	}
	return c.gated(v)
}

// group returns the requirements on a label as one value.
func group(items []*tree.Node) *tree.Node {
	switch len(items) {
	case 0:
		return nil
	case 1:
		return items[0]
	}
	list := tree.NewList()
	for _, item := range items {
		list.Add("", item.Clone())
	}
	return list
}

func compareRequirements(key string, pool *object, was, is []*tree.Node) (v Verdict, differs bool) {
	before, after := newConstraint(was), newConstraint(is)
	values := telling(before, after)
	if before.unsure || after.unsure {
		return compareUnsure(key, was, is, before, after)
	}
	if len(was) > 0 && len(is) > 0 && before.allowsAbsence() == after.allowsAbsence() &&
		!slices.ContainsFunc(values, func(value string) bool { return before.allows(value) != after.allows(value) }) {
		return Verdict{Keeps, "minValues bears only on launching"}, before.minValues != after.minValues
	}
	known, mayLack := pool.labelValues(key, len(was) > 0)
	if known != nil {
		values = known
	}
	values = slices.DeleteFunc(values, func(value string) bool { return !before.allows(value) })
	lost := slices.DeleteFunc(slices.Clone(values), after.allows)
	mayLack = mayLack && before.allowsAbsence()
	lostAbsent := mayLack && !after.allowsAbsence()
	if len(lost) == 0 && !lostAbsent {
		return Verdict{Keeps, "every node that met the old requirements meets the new"}, true
	}
	which := describeLost(text.Quote(key), lost, lostAbsent, known != nil || before.closed(), after)
	if len(lost) == len(values) && lostAbsent == mayLack {
		return Verdict{Replaces, "nodes " + which + " drift, which is all of them"}, true
	}
	return Verdict{MayReplace, "nodes " + which + " drift"}, true
}

// compareUnsure compares requirements of which only the text is known.
func compareUnsure(key string, was, is []*tree.Node, before, after constraint) (v Verdict, differs bool) {
	if slices.Equal(spellings(was), spellings(is)) {
		return Verdict{}, false
	}
	if len(is) == 0 || len(was) == 1 && len(is) == 1 && before.closed() && after.closed() && len(before.only) > 0 &&
		!slices.ContainsFunc(before.listed, func(value string) bool { return !after.allows(value) }) {
		return Verdict{Keeps, "every node that met the old requirements meets the new"}, true
	}
	return Verdict{MayReplace, "nodes whose " + text.Quote(key) + " does not meet the requirement, once it is filled in, drift"}, true
}

func spellings(items []*tree.Node) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = hasher{}.key(item)
	}
	slices.Sort(keys)
	return keys
}

// describeLost says which nodes no longer meet a requirement. complete tells
// whether lost holds every such value, or only examples.
func describeLost(label string, lost []string, lostAbsent, complete bool, after constraint) string {
	var parts []string
	switch {
	case len(lost) == 0:
	case complete || !after.closed() && !after.bounded:
		parts = append(parts, "whose "+label+" is "+quoteAll(lost, "or"))
	case after.closed() && len(after.only) == 0:
		parts = append(parts, "that have the label "+label)
	default:
		parts = append(parts, "whose "+label+" is not "+after.String())
	}
	if lostAbsent {
		parts = append(parts, "that lack the label "+label)
	}
	return strings.Join(parts, " or ")
}

// quoteAll lists values in prose, cutting a long list short.
func quoteAll(values []string, conjunction string) string {
	const most = 12
	quoted := make([]string, 0, most+1)
	for _, value := range values[:min(len(values), most)] {
		quoted = append(quoted, text.Quote(value))
	}
	if len(values) > most {
		quoted = append(quoted, "more")
	}
	return text.List(quoted, conjunction)
}

// labelValues returns the values that a label can have on a pool's nodes,
// requirements aside, and whether it can be absent. nil stands for any value.
func (o *object) labelValues(key string, required bool) (values []string, mayLack bool) {
	labels := cmp.Or(o.spec().Get("labels"), o.spec().Get("template", "metadata", "labels"))
	switch label := labels.Get(key); {
	case labels != nil && !labels.Is(tree.Map), label != nil && label.Placeholder:
		return nil, true
	case label != nil:
		return []string{label.Text}, false
	case o.AWSClassName() == "" && o.Type.API != release.Alpha:
		return nil, true // another provider's labels are not known
	}
	switch nodepool.Key(key) {
	case nodepool.Key(nodepool.ArchitectureKey):
		return []string{string(nodepool.AMD64), string(nodepool.ARM64)}, false
	case nodepool.Key(nodepool.OSKey):
		return o.class.systems(), false
	case nodepool.Key(nodepool.CapacityTypeKey):
		values = []string{string(nodepool.OnDemand), string(nodepool.Spot)}
		if o.release.Karpenter().AtLeast(1, 3, 0) && (o.class == nil || o.class.spec().Get("capacityReservationSelectorTerms") != nil) {
			values = append(values, string(nodepool.Reserved))
		}
		return values, false
	case nodepool.InstanceType, nodepool.InstanceFamily, nodepool.InstanceCategory, nodepool.InstanceSize, nodepool.Zone,
		nodepool.Key(nodepool.InstanceGeneration), nodepool.Key(nodepool.InstanceCPU), nodepool.Key(nodepool.InstanceMemory):
		return nil, false
	}
	if required || strings.HasPrefix(key, release.AWSGroup+"/") || strings.HasPrefix(key, release.CoreGroup+"/") || slices.Contains(release.WellKnownLabels(), key) {
		return nil, true
	}
	return []string{}, true // a label of your own comes only from the pool
}

// systems returns the operating systems that a class, which may be nil, launches.
func (o *object) systems() []string {
	if o != nil {
		switch family := o.read().Class.Spec.Family; {
		case ami.IsWindows(family):
			return []string{string(nodepool.Windows)}
		case family != nodeclass.Custom && family != "" && !tree.HasPlaceholder(string(family)):
			return []string{string(nodepool.Linux)}
		}
	}
	return []string{string(nodepool.Linux), string(nodepool.Windows)}
}
