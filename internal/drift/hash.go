package drift

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
)

// hasher tells values apart as a release does. Karpenter hashes its Go structs,
// so what counts is the value that a field decodes to.
type hasher struct {
	version release.Version
	release.Type
	// blind makes it miss what the release's hash misses.
	blind bool
}

func (c *comparison) hasher(p *pair) hasher {
	h := hasher{version: c.version(), Type: p.new.Type}
	if p.converted() && p.new.Type.API == release.V1 {
		h.version = release.Version{Major: 1} // the only release on which that change can be made
	}
	return h
}

// fieldOf names a node's field alike in every API: relative to the spec, with
// no template and no indexes, as in "taints[].value" or "kubelet.maxPods".
func fieldOf(n *tree.Node) string {
	switch {
	case n.Parent == nil || n.Parent.Parent == nil && n.Key == "spec":
		return ""
	case n.Parent.Kind == tree.List:
		return fieldOf(n.Parent) + "[]"
	}
	switch parent := fieldOf(n.Parent); {
	case parent == "" && n.Key == "kubeletConfiguration":
		return "kubelet"
	case parent == "disruption" && n.Key == "expireAfter", parent == "", parent == "template.spec", parent == "template.metadata":
		return n.Key
	default:
		return parent + "." + n.Key
	}
}

// topOf returns the first element of a field.
func topOf(field string) string {
	if i := strings.IndexAny(field, ".["); i >= 0 {
		return field[:i]
	}
	return field
}

// hashed reports whether a field is part of its object's hash.
func (h hasher) hashed(field string) bool {
	switch top := topOf(field); {
	case h.Role == release.Class:
		return !isSelector(top) && !slices.Contains([]string{"metadata", "apiVersion", "kind", "launchTemplate", "ipPrefixCount"}, top)
	case top == "expireAfter":
		return h.version.AtLeast(1, 0, 0)
	default:
		return slices.Contains([]string{"labels", "annotations", "taints", "startupTaints", "kubelet", "nodeClassRef", "terminationGracePeriod"}, top)
	}
}

// same reports whether two values, which may be absent, are one to the release.
func (h hasher) same(a, b *tree.Node) bool { return tree.Equal(a, b) || h.key(a) == h.key(b) }

// key returns a text that only the same values share. It is "" for a value
// that is as good as absent.
func (h hasher) key(n *tree.Node) string {
	if n == nil || n.Kind == tree.Null {
		return ""
	}
	field := fieldOf(n)
	if n.Kind != tree.Map && n.Kind != tree.List {
		return h.scalar(n, field)
	}
	var keys []string
	for _, child := range n.Children {
		if key := h.key(child); key != "" || n.Kind == tree.List {
			keys = append(keys, strconv.Quote(child.Key)+key)
		}
	}
	if len(keys) == 0 && !h.countsEmpty(field) {
		return ""
	}
	if n.Kind == tree.Map || !h.isText(field) {
		slices.Sort(keys)
		if h.blind {
			keys = withoutPairs(keys)
		}
	}
	return "(" + strings.Join(keys, ",") + ")"
}

// isText reports whether the field lies in a block that is hashed as JSON text.
func (h hasher) isText(field string) bool {
	return topOf(field) == "kubelet" && h.version.AtLeast(1, 15, 0)
}

// countsEmpty reports whether an empty map or list differs from none.
func (h hasher) countsEmpty(field string) bool {
	if field == "kubelet" {
		// 1.0 hashes the block apart, and 1.15 as text.
		return h.version.Before(1, 0, 0) || h.version.AtLeast(1, 1, 0) && !h.isText(field)
	}
	return h.hashed(field) && field != ""
}

// withoutPairs drops equal items two by two, as they cancel out in the hash.
func withoutPairs(sorted []string) []string {
	var odd []string
	for _, key := range sorted {
		if last := len(odd) - 1; last >= 0 && odd[last] == key {
			odd = odd[:last]
		} else {
			odd = append(odd, key)
		}
	}
	return odd
}

func (h hasher) scalar(n *tree.Node, field string) string {
	if h.isText(field) {
		return strconv.Itoa(int(n.Kind)) + strconv.Quote(n.Text)
	}
	if h.isZero(n, field) {
		return ""
	}
	if value, ok := h.value(n.Text, field); ok {
		return value
	}
	return strconv.Quote(n.Text)
}

// isZero reports whether a value decodes as an absent one does. That is so for
// the few optional fields that are not pointers.
func (h hasher) isZero(n *tree.Node, field string) bool {
	converted := h.version.AtLeast(1, 0, 0) // 1.0 fills in a v1beta1 reference
	switch field {
	case "taints[].value", "startupTaints[].value", "role", "providerRef.kind", "providerRef.apiVersion":
		return n.Text == ""
	case "nodeClassRef.kind":
		return n.Text == "" || converted && n.Text == "EC2NodeClass"
	case "nodeClassRef.apiVersion":
		return n.Text == "" || converted && strings.HasPrefix(n.Text+"/", release.AWSGroup+"/")
	case "blockDeviceMappings[].rootVolume", "enclaveOptions.enabled":
		return n.Text == "false"
	case "provider.apiVersion", "provider.kind": // early webhooks write these
		return true
	default:
		return false
	}
}

// value returns one spelling for all texts that a field decodes to one value.
func (h hasher) value(text, field string) (string, bool) {
	switch {
	case field == "expireAfter", field == "terminationGracePeriod", field == "disruption.consolidateAfter",
		field == "disruption.budgets[].duration", strings.HasPrefix(field, "kubelet.evictionSoftGracePeriod."):
		d, err := time.ParseDuration(text)
		return d.String(), err == nil
	case field == "taints[].timeAdded", field == "startupTaints[].timeAdded":
		t, err := time.Parse(time.RFC3339, text)
		return t.UTC().String(), err == nil
	case strings.HasPrefix(field, "limits."):
		q, err := resource.ParseQuantity(text)
		return amount(q), err == nil
	case strings.TrimPrefix(field, "provider.") == "blockDeviceMappings[].ebs.volumeSize":
		q, err := resource.ParseQuantity(text)
		if h.blind && h.API == release.Beta && h.version.Before(0, 36, 0) {
			return string(q.Format), err == nil
		}
		return q.String(), err == nil
	case h.version.Before(0, 36, 0) && (strings.HasPrefix(field, "kubelet.kubeReserved.") || strings.HasPrefix(field, "kubelet.systemReserved.")):
		// All that the hash sees of a quantity is its kind of unit.
		q, err := resource.ParseQuantity(text)
		if h.blind {
			return string(q.Format), err == nil
		}
		return string(q.Format) + amount(q), err == nil
	default:
		return "", false
	}
}

// amount spells a quantity's value, whatever its unit.
func amount(q resource.Quantity) string {
	digits, exponent := q.AsCanonicalBytes(nil)
	return string(digits) + "e" + strconv.Itoa(int(exponent))
}

// hashVersion returns the version that a release stamps beside an object's
// hash. When it changes, the controller stamps running nodes anew.
func hashVersion(t release.Type, v release.Version) string {
	class := t.Role == release.Class
	switch {
	case v.Before(0, 30, 0):
		return "no hash"
	case t.API == release.Alpha:
		return "none"
	case class && v.AtLeast(1, 15, 0):
		return "v6"
	case class && v.AtLeast(1, 12, 0):
		return "v5"
	case class && v.AtLeast(1, 1, 0):
		return "v4"
	case v.AtLeast(1, 0, 0):
		return "v3"
	case v.AtLeast(0, 36, 0):
		return "v2"
	case v.Minor == 32 && v.Patch >= 9, v.Minor == 33 && v.Patch >= 4, v.Minor == 34 && v.Patch >= 5, v.Minor == 35 && v.Patch >= 4:
		return "v1"
	default:
		return "none"
	}
}
