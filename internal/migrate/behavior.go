package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// This file has the changes of behaviour that no setting can avoid.

// crosses reports whether the item's release and the target's are on different
// sides of a minor release.
func (m *migration) crosses(it *item, major, minor int) bool {
	return it.Target.Karpenter().AtLeast(major, minor, 0) != m.target.Karpenter().AtLeast(major, minor, 0)
}

// either returns what to say if the target is at or past a minor release, or before it.
func (m *migration) either(major, minor int, after, before string) string {
	if m.target.Karpenter().AtLeast(major, minor, 0) {
		return after
	}
	return before
}

func (m *migration) reportPoolBehavior(it, class *item) {
	pool := &it.Pool.Spec
	differs := func(path, message, fix string) {
		m.notePool(it, path, karpkit.SeverityInfo, karpkit.CodeBehaviorDiffers, message, fix)
	}
	if m.crosses(it, 1, 0) && (pool.ExpireAfter == nil || *pool.ExpireAfter != nodepool.Never) {
		differs("ExpireAfter", m.either(1, 0,
			"expiry is now forceful: an expired node drains at once, with no replacement ready and whatever the budgets say",
			"expiry is now graceful: an expired node waits for its replacement and for disruption to be allowed"),
			m.either(1, 0, "check the age of running nodes first, or set expireAfter: Never", "do not rely on expiry as a hard limit"))
	}
	if m.crosses(it, 0, 34) {
		differs("Budgets", m.either(0, 34,
			"the default budget of 10% of nodes now paces disruption; no budget gives the old pace of all empty nodes at once and others one at a time",
			"there are no budgets now: empty nodes go all at once, and expired or drifted ones one at a time"),
			m.either(0, 34, "write spec.disruption.budgets if 10% does not suit", "use 0.34.0 or later to set the pace"))
	}
	if name := it.AWSClassName(); class == nil && name != "" && it.Type.API == release.V1 && m.target.API() != versions.V1 {
		m.notePool(it, "Class.Name", karpkit.SeverityWarning, karpkit.CodeClassNotInInput,
			fmt.Sprintf("the class %s is not in the input, so any kubelet settings that it has were not moved to the pool", text.Quote(name)),
			"migrate the pool and its class together")
	}
}

func (m *migration) reportClassBehavior(it *item) {
	class := &it.Class.Spec
	if class.Family == nodeclass.AL2023 && m.crosses(it, 1, 0) && class.UserData != nil && strings.Contains(*class.UserData, "NodeConfig") {
		m.noteClass(it, "UserData", karpkit.SeverityWarning, karpkit.CodeBehaviorDiffers, m.either(1, 0,
			"Karpenter's own NodeConfig now overrides this one where both set a value",
			"this NodeConfig now overrides Karpenter's own where both set a value"),
			"keep kubelet settings, labels and taints in the pool and class, not in the NodeConfig")
	}
	if len(class.ImageTerms) > 0 && (it.Type.API == release.Alpha) != (m.target.API() == versions.Alpha) {
		m.noteClass(it, "ImageTerms", karpkit.SeverityInfo, karpkit.CodeBehaviorDiffers,
			"only alpha treats an image's tags that are named like well-known labels as requirements; later APIs go by its architecture alone",
			"give images that differ by such tags a class each")
	}
	if class.Kubelet != nil && m.target.API() != versions.V1 {
		m.noteClass(it, "Kubelet", karpkit.SeverityInfo, karpkit.CodeRewritten,
			"the kubelet settings moved to the class's pools in the input", "copy them to any other pool that uses the class")
	}
}

// reportJourney says once what holds for the migration as a whole.
func (m *migration) reportJourney() {
	moving := slices.DeleteFunc(slices.Clone(m.items), func(it *item) bool { return !it.stale })
	if len(moving) == 0 {
		return
	}
	say := func(severity karpkit.Severity, code karpkit.Code, message, fix string) {
		m.report(karpkit.Finding{Severity: severity, Code: code, Message: message, Fix: fix})
	}
	byRelease := func(a, b *item) int { return a.Target.Karpenter().Compare(b.Target.Karpenter()) }
	furthest := slices.MinFunc(moving, byRelease)
	if furthest.Target.Karpenter().Compare(m.target.Karpenter()) >= 0 {
		furthest = slices.MaxFunc(moving, byRelease)
	}
	from, to := furthest.Target.Karpenter(), m.target.Karpenter()
	if stops := requiredStops(from, to); len(stops) > 0 {
		say(karpkit.SeverityWarning, karpkit.CodeRequiredStop,
			fmt.Sprintf("a running cluster cannot go from %s straight to %s: it must stop at %s", from, to, text.List(stops, "and")),
			fmt.Sprintf("migrate for each stop in turn; karpkit versions --from %s --to %s says what to do there", from, to))
	}
	if slices.ContainsFunc(moving, func(it *item) bool { return m.changesKind(it.Object) }) {
		m.reportNewKinds(say)
	}
	if furthest.Type.API == release.Alpha && m.target.API() != versions.Alpha {
		say(karpkit.SeverityWarning, karpkit.CodeGlobalSettings,
			"alpha kept global tags, the default instance profile and the pod density setting in the chart's values, which are not in these files and end with 0.32",
			"copy settings.aws.tags into each class's tags, and set maxPods if enableENILimitedPodDensity was false")
		say(karpkit.SeverityInfo, karpkit.CodeBehaviorDiffers,
			"instances now have the tag karpenter.sh/nodepool in place of karpenter.sh/provisioner-name, and their node's name as the default Name tag",
			"update the IAM conditions, cost reports and alerts that use those tags")
	}
	if was, is := furthest.Target.FeatureGate(versions.GateDrift), m.target.FeatureGate(versions.GateDrift); was != is {
		say(karpkit.SeverityInfo, karpkit.CodeBehaviorDiffers, m.either(0, 33,
			"drift is now on: an edit or a new image replaces running nodes", "drift is now off by default: an edit reaches only new nodes"),
			m.either(0, 33, "pin images to choose when nodes are replaced", "turn the Drift feature gate on to keep it"))
	}
	if m.crosses(furthest, 1, 0) && from.AtLeast(0, 28, 0) && to.AtLeast(0, 28, 0) &&
		slices.ContainsFunc(moving, func(it *item) bool { return it.Class != nil && it.Class.Spec.PublicIP == nil }) {
		say(karpkit.SeverityInfo, karpkit.CodeBehaviorDiffers,
			"only before 1.0 does Karpenter tell EC2 explicitly that a node in private subnets gets no public address",
			"set associatePublicIPAddress: false if an IAM or SCP condition needs it")
	}
}

func (m *migration) reportNewKinds(say func(karpkit.Severity, karpkit.Code, string, string)) {
	switch sideBySide := m.target.Serves(versions.Alpha) && m.target.Serves(versions.Beta); {
	case !m.options.KeepOld:
		say(karpkit.SeverityWarning, karpkit.CodeRequiredStop,
			"the new objects are of other kinds, so a GitOps controller prunes the old ones, and all of their nodes go at once",
			"on 0.32, keep both with --keep-old until the old nodes are gone")
	case !sideBySide:
		say(karpkit.SeverityWarning, karpkit.CodeRequiredStop,
			fmt.Sprintf("the old objects were kept, but Karpenter %s does not run them", m.target.Karpenter()),
			"run both kinds side by side on 0.32, and delete the old ones before moving on")
	}
}

func requiredStops(from, to versions.Version) []string {
	path, _ := versions.UpgradePath(from, to) // both are releases of valid targets
	var stops []string
	for _, stop := range path.Stops {
		if stop.Required && stop.Release != from && stop.Release != to {
			stops = append(stops, stop.Release.String())
		}
	}
	return stops
}
