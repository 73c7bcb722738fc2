package migrate

import (
	"slices"
	"strings"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
)

// A move is one field's path in alpha, v1beta1 and v1. It is "" where the API
// has no such field, and names the kind where that is the other one.
type move struct {
	role  release.Role
	paths [3]string
	// reshaped is set where the value changes form, so that its parts have no
	// paths in common.
	reshaped bool
}

const inClass = "the class's "

var moves = []move{
	{release.Pool, [3]string{"spec.labels", "spec.template.metadata.labels", "spec.template.metadata.labels"}, false},
	{release.Pool, [3]string{"spec.annotations", "spec.template.metadata.annotations", "spec.template.metadata.annotations"}, false},
	{release.Pool, [3]string{"spec.requirements", "spec.template.spec.requirements", "spec.template.spec.requirements"}, false},
	{release.Pool, [3]string{"spec.taints", "spec.template.spec.taints", "spec.template.spec.taints"}, false},
	{release.Pool, [3]string{"spec.startupTaints", "spec.template.spec.startupTaints", "spec.template.spec.startupTaints"}, false},
	{release.Pool, [3]string{"spec.providerRef", "spec.template.spec.nodeClassRef", "spec.template.spec.nodeClassRef"}, false},
	{release.Pool, [3]string{"spec.providerRef.apiVersion", "spec.template.spec.nodeClassRef.apiVersion", "spec.template.spec.nodeClassRef.group"}, true},
	{release.Pool, [3]string{"spec.provider", inClass + "spec", inClass + "spec"}, true},
	{release.Pool, [3]string{"spec.kubeletConfiguration", "spec.template.spec.kubelet", inClass + "spec.kubelet"}, false},
	{release.Pool, [3]string{"spec.limits.resources", "spec.limits", "spec.limits"}, false},
	{release.Pool, [3]string{"spec.consolidation", "spec.disruption.consolidationPolicy", "spec.disruption.consolidationPolicy"}, true},
	{release.Pool, [3]string{"spec.ttlSecondsAfterEmpty", "spec.disruption.consolidateAfter", "spec.disruption.consolidateAfter"}, true},
	{release.Pool, [3]string{"spec.ttlSecondsUntilExpired", "spec.disruption.expireAfter", "spec.template.spec.expireAfter"}, true},
	{release.Pool, [3]string{"", "spec.disruption.budgets", "spec.disruption.budgets"}, false},
	{release.Class, [3]string{"spec.amiSelector", "spec.amiSelectorTerms", "spec.amiSelectorTerms"}, true},
	{release.Class, [3]string{"spec.subnetSelector", "spec.subnetSelectorTerms", "spec.subnetSelectorTerms"}, true},
	{release.Class, [3]string{"spec.securityGroupSelector", "spec.securityGroupSelectorTerms", "spec.securityGroupSelectorTerms"}, true},
	{release.Class, [3]string{"each pool's spec.kubeletConfiguration", "each pool's spec.template.spec.kubelet", "spec.kubelet"}, false},
	{release.Class, [3]string{"", "spec.role", "spec.role"}, false},
	{release.Class, [3]string{"spec.launchTemplate", "", ""}, false},
}

// movedPath returns where a dotted path of any API is in the given type. It
// returns false if the path has not moved, and "" if it has no equivalent.
func movedPath(path string, to release.Type) (string, bool) {
	column := slices.Index([]release.API{release.Alpha, release.Beta, release.V1}, to.API)
	var best move
	matched := ""
	for _, m := range moves {
		for _, candidate := range m.paths {
			if m.role == to.Role && len(candidate) > len(matched) && tree.PathWithin(path, candidate) {
				best, matched = m, candidate
			}
		}
	}
	now := best.paths[column]
	switch {
	case now == matched, to.API == release.Alpha && path == "spec.limits":
		return "", false
	case now == "" || best.reshaped:
		return now, true
	default:
		return now + strings.TrimPrefix(path, matched), true
	}
}
