package drift

import (
	"cmp"
	"strings"

	"github.com/karpkit/karpkit/internal/ami"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

// converted reports whether one side is v1beta1 and the other v1.
func (p *pair) converted() bool { return p.old.Type.API != p.new.Type.API }

// carryOver brings both sides of a pair into one form, and gives the old side
// the defaults that the target adds when it reads a stored object.
//
// It follows 1.0's conversion webhook field by field rather than go through the
// neutral spec, because what is hashed depends on spelling that a spec drops.
func (c *comparison) carryOver(p *pair) {
	for _, o := range []*object{p.old, p.new} {
		switch {
		case !p.converted() || o.Type.API != release.Beta:
		case o.Type.Role == release.Pool:
			convertPool(o.spec())
		default:
			convertClass(o.spec())
		}
	}
	schema := c.version().Schema(p.new.Type).Member("spec")
	sameForm := !p.converted() || p.new.Type.API == release.V1
	if sameForm && (p.converted() || p.old.release.Karpenter() != c.target.Karpenter()) {
		put(p.old.stored, "spec", schema.WithDefaults(p.old.spec()))
	}
}

// convertPool leaves the kubelet settings where they are: see [object.ownKubelet].
func convertPool(spec *tree.Node) {
	disruption, nodes := spec.Get("disruption"), spec.Get("template", "spec")
	put(nodes, "expireAfter", take(disruption, "expireAfter"))
	if policy := disruption.Get("consolidationPolicy"); policy.Str() == "WhenUnderutilized" {
		policy.Text = string(nodepool.WhenEmptyOrUnderutilized)
		put(disruption, "consolidateAfter", tree.NewString("0s"))
	}
	ref := nodes.Get("nodeClassRef")
	group, _, _ := strings.Cut(take(ref, "apiVersion").Str(), "/")
	put(ref, "group", tree.NewString(cmp.Or(group, release.AWSGroup)))
	if ref.Get("kind").Str() == "" {
		put(ref, "kind", tree.NewString("EC2NodeClass"))
	}
}

// convertClass leaves the image as it is, since that is compared by meaning.
func convertClass(spec *tree.Node) {
	family := spec.Get("amiFamily")
	if family.Str() != string(nodeclass.Ubuntu) {
		return
	}
	family.Text = string(nodeclass.AL2)
	if spec.Get("blockDeviceMappings") != nil {
		return
	}
	mapping := spec.Add("blockDeviceMappings", tree.NewList()).Add("", tree.NewMap())
	mapping.Add("deviceName", tree.NewString(ami.PodDevice(nodeclass.Ubuntu)))
	mapping.Add("rootVolume", tree.NewBool(true))
	ebs := mapping.Add("ebs", tree.NewMap())
	ebs.Add("encrypted", tree.NewBool(true))
	ebs.Add("volumeType", tree.NewString("gp3"))
	ebs.Add("volumeSize", tree.NewString("20Gi"))
}

// ownKubelet returns the kubelet settings of a NodePool that stand in place of
// its class's, and the node that holds them. Both are nil if it has none.
func (o *object) ownKubelet() (settings, holder *tree.Node) {
	if o.Type.API == release.Beta {
		settings = o.nodeSpec().Get("kubelet")
		return settings, settings
	}
	holder = o.stored.Get("metadata", "annotations", release.KubeletAnnotation)
	if holder == nil || o.release.Karpenter().AtLeast(1, 1, 0) {
		return nil, nil
	}
	settings, err := tree.FromJSON([]byte(holder.Text))
	if err != nil {
		settings = holder.Clone()
	}
	return tree.NewMap().Add("spec", tree.NewMap()).Add("kubelet", settings), holder
}

// overridesKubelet reports whether either side of a pool has settings of its own.
func (p *pair) overridesKubelet() bool {
	was, _ := p.old.ownKubelet()
	is, _ := p.new.ownKubelet()
	return was != nil || is != nil
}

// effectiveKubelet compares the settings that a pool's nodes get, where they
// may move between the pool and its class.
func (c *comparison) effectiveKubelet(p *pair) []Change {
	was, wasAt := p.old.ownKubelet()
	is, isAt := p.new.ownKubelet()
	unknown := was == nil && p.old.class == nil || is == nil && p.new.class == nil
	if was == nil && p.old.class != nil {
		was = p.old.class.spec().Get("kubelet")
	}
	if is == nil && p.new.class != nil {
		is = p.new.class.spec().Get("kubelet")
	}
	d := difference{path: cmp.Or(isAt, wasAt).Path(), old: was, new: is, at: cmp.Or(isAt, p.new.nodeSpec())}
	switch h := c.hasher(p); {
	case unknown:
		return []Change{d.change(c.gated(Verdict{MayReplace,
			"the pool's class is not in the input; every node is replaced unless the class has the same kubelet settings"}))}
	case h.same(was, is):
		return nil
	default:
		return []Change{d.change(c.static(p, d))}
	}
}
