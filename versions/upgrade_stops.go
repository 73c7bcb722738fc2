package versions

import (
	"fmt"
	"slices"

	"github.com/karpkit/karpkit/internal/release"
)

// The stops and caveats follow upstream's upgrade guide and its two migration guides.

const stepCRDs = "install the CRD chart at the controller's version: upgrading the controller's chart leaves the CRDs as they were"

// lastPatch returns the newest known patch of a minor release.
func lastPatch(major, minor int) Version {
	last := Version{major, minor, 0}
	for _, v := range release.Known() {
		if v.Major == major && v.Minor == minor {
			last = Version(v)
		}
	}
	return last
}

// bridge returns the release of 0.33 to 0.37 to run next to 1.0, for someone
// whose other end is v: v itself if it can read objects stored as v1, else the
// patch of the same minor that can.
func bridge(v Version) Version {
	if v.Before(0, 33, 0) {
		return Version{0, 37, 7}
	}
	patches := [...]int{12, 13, 12, 9, 7}
	return Version{0, v.Minor, max(v.Patch, patches[min(v.Minor-33, len(patches)-1)])}
}

// route collects stops, and joins those that fall on one release.
type route struct {
	from  Version
	stops []Stop
}

func (r *route) stop(at Version, required bool, steps ...string) {
	if len(r.stops) == 0 || r.stops[len(r.stops)-1].Release != at {
		r.stops = append(r.stops, Stop{Release: at, Steps: []string{}})
		if at != r.from {
			steps = slices.Insert(steps, 0, stepCRDs)
		}
	}
	last := &r.stops[len(r.stops)-1]
	last.Required = last.Required || required
	last.Steps = append(last.Steps, steps...)
}

// within returns where to stop in a minor release: at an end of the journey
// that is already in it, else at its newest patch.
func within(major, minor int, ends ...Version) Version {
	for _, v := range ends {
		if v.minor() == (Version{major, minor, 0}) {
			return v
		}
	}
	return lastPatch(major, minor)
}

func upgradeStops(from, to Version) []Stop {
	r := route{from: from}
	if from.Before(0, 31, 4) && to.AtLeast(0, 32, 0) {
		r.stop(lastPatch(0, 31), false, "check that the controller is healthy: 0.32 can be rolled back only to 0.31.4 or a later patch")
	}
	if crosses(from, to, Version{0, 32, 0}) || crosses(from, to, Version{0, 33, 0}) {
		r.leaveAlpha(within(0, 32, from, to))
	}
	if crosses(from, to, Version{1, 0, 0}) {
		at := bridge(from)
		r.stop(at, from.Before(0, 33, 0) || at == from,
			"set webhook.enabled to true in both charts: 1.0 converts v1beta1 objects through a webhook, and rolls back to no earlier patch of "+at.MinorString(),
			"look for nodes older than their pool's expireAfter: 1.0 drains them at once, whatever the budgets say",
			"let the tag conditions of the controller's IAM policy allow eks:eks-cluster-name")
	}
	if crosses(from, to, Version{1, 0, 0}) || crosses(from, to, Version{1, 1, 0}) {
		r.leaveBeta(to)
	}
	r.stop(to, true)
	return r.stops
}

func (r *route) leaveAlpha(at Version) {
	if at == r.from {
		r.stop(at, true, "if any Provisioner is left, finish the move to v1beta1 here: 0.33 does not run it")
	}
	r.stop(at, true,
		"let the tag conditions of the controller's IAM policy allow karpenter.sh/nodepool as well as karpenter.sh/provisioner-name",
		"create a NodePool and an EC2NodeClass beside each Provisioner and AWSNodeTemplate: nothing is converted in place",
		"change workloads that select on karpenter.sh/provisioner-name to karpenter.sh/nodepool",
		"replace every node that a Provisioner launched",
		"once no Machine is left, delete the Provisioners and AWSNodeTemplates",
		"move the Helm values under settings.aws to settings, and the global tags and default instance profile to the classes")
}

func (r *route) leaveBeta(to Version) {
	at := within(1, 0, to, r.from)
	if to.AtLeast(1, 1, 0) && at.Before(1, 0, 6) {
		at = lastPatch(1, 0)
	}
	if r.from.Before(1, 0, 0) {
		r.stop(at, true, "keep webhook.enabled true in both charts")
	}
	r.stop(at, true,
		"rewrite every manifest as v1, with group and kind in each nodeClassRef; write out a metadata hop limit of 2 to keep it, as v1 defaults to 1",
		"move kubelet settings from pools to classes, then remove the annotation compatibility.karpenter.sh/v1beta1-kubelet-conversion; a pool that gets a new class replaces its nodes",
		"change the annotations karpenter.sh/do-not-evict and karpenter.sh/do-not-consolidate, which 1.0 ignores, to karpenter.sh/do-not-disrupt")
	if to.AtLeast(1, 1, 0) {
		r.stop(at, true, "wait until status.storedVersions lists only v1 on the NodePool, NodeClaim and EC2NodeClass CRDs; 1.0.6 and later rewrite the stored objects")
	}
}

func rollbackStops(from, to Version) []Stop {
	r := route{from: from}
	if crosses(to, from, Version{1, 0, 0}) {
		r.stop(within(1, 0, from), true,
			"set webhook.enabled to true in both charts, so that v1 objects can be read as v1beta1",
			"rewrite every manifest as v1beta1, with kubelet settings on the pools: conversion keeps only those in the annotation compatibility.karpenter.sh/v1beta1-kubelet-conversion, and loses a class's",
			"check budgets that have reasons: v1beta1 applies each budget to every reason")
		r.stop(bridge(to), true,
			"keep webhook.enabled true in both charts: this patch reads objects stored as v1 only through the webhook",
			"let the tag conditions of the controller's IAM policy allow karpenter.sh/managed-by again")
		if bridge(to) != to {
			r.stop(bridge(to), true, "write every object again, so that it is stored as v1beta1, and take v1 out of status.storedVersions on the three CRDs")
		}
	}
	if crosses(to, from, Version{0, 32, 0}) {
		r.stop(within(0, 32, from), true,
			"let the tag conditions of the controller's IAM policy allow karpenter.sh/provisioner-name again",
			"create a Provisioner and an AWSNodeTemplate, with an instance profile, beside each NodePool and EC2NodeClass",
			"replace every node that a NodePool launched",
			"once no NodeClaim is left, delete the NodePools and EC2NodeClasses",
			"move the Helm values for the cluster and the interruption queue under settings.aws")
		if to.Before(0, 31, 4) {
			r.stop(lastPatch(0, 31), true, "check that the controller is healthy: 0.32 can be rolled back only to 0.31.4 or a later patch")
		}
	}
	r.stop(to, true)
	return r.stops
}

func upgradeNotes(from, to Version) []string {
	notes := []string{}
	for _, note := range [...]struct {
		at   Version
		text string
	}{
		{Version{0, 28, 0}, "0.28 needs the Machine CRD"},
		{Version{0, 33, 0}, "drift is on by default from 0.33, so nodes are replaced when their spec or image changes"},
		{Version{0, 34, 0}, "from 0.34 a pool without budgets disrupts up to 10% of its nodes at once"},
		{Version{0, 35, 0}, "chart versions lose their leading v from 0.35.0"},
		{Version{1, 0, 0}, "from 1.0 drift cannot be turned off, and an expired node is drained without waiting for its replacement"},
		{Version{1, 6, 0}, "the ReservedCapacity gate is on by default from 1.6, so open capacity reservations that no class selects stop being used"},
		{Version{1, 12, 0}, "upstream says that 1.12 marks existing nodes as drifted, so they may be replaced"},
		{Version{1, 15, 0}, "the way to 1.15 is taken from its code and chart, not from an upgrade guide: read upstream's release notes too"},
	} {
		if crosses(from, to, note.at) {
			notes = append(notes, note.text)
		}
	}
	return notes
}

func rollbackNotes(from, to Version) []string {
	notes := []string{}
	if from.minor() != to.minor() {
		notes = append(notes, fmt.Sprintf("first remove from the manifests what %s does not have: its CRDs drop unknown fields, which can replace nodes", to))
	}
	if from.AtLeast(1, 1, 0) && to.Before(1, 0, 0) || from.AtLeast(0, 33, 0) && to.Before(0, 32, 0) {
		notes = append(notes, "upstream describes rolling back only from 1.0 to 0.33 to 0.37, and from 0.32 to 0.31: rehearse the rest on a spare cluster")
	}
	// Earlier patches do not know that hashes have versions, and take a new hash for drift.
	if from.AtLeast(0, 36, 0) && to.AtLeast(0, 32, 0) && to.Before(0, 36, 0) {
		if safe := (Version{0, to.Minor, [...]int{9, 4, 5, 4}[to.Minor-32]}); to.Compare(safe) < 0 {
			notes = append(notes, fmt.Sprintf("on %s every node may drift after running 0.36 or later: roll back to %s or a later patch instead", to, safe))
		}
	}
	return notes
}
