package nodepool_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

func TestBuildersSetTheirFields(t *testing.T) {
	type (
		spec         = nodepool.Spec
		requirements = []nodepool.Requirement
	)
	var s spec
	one, ab := resource.MustParse("1"), map[string]string{"a": "b"}
	a, b := nodepool.Taint{Key: "a"}, nodepool.Taint{Key: "b"}
	const cpu, arch = "karpenter.k8s.aws/instance-cpu", "kubernetes.io/arch"
	for name, c := range map[string]struct{ got, want spec }{
		"new":     {nodepool.New("a", "b").WithName("c"), spec{Name: "c", Class: nodepool.ClassRef{Name: "b"}}},
		"class":   {s.WithClassRef(nodepool.ClassRef{Kind: "NodeClass"}).WithClass("a"), spec{Class: nodepool.ClassRef{Name: "a"}}},
		"kubelet": {s.WithKubelet(nodeclass.Kubelet{}), spec{Kubelet: &nodeclass.Kubelet{}}},
		"zero is not unset": {
			s.WithWeight(0).WithReplicas(0).WithExpireAfter(0).WithTerminationGracePeriod(0),
			spec{Weight: new(int32), Replicas: new(int64), ExpireAfter: new(time.Duration), TerminationGracePeriod: new(time.Duration)},
		},
		"off": {
			s.WithoutConsolidation().WithoutExpiry(),
			spec{ConsolidationPolicy: "WhenEmpty", ConsolidateAfter: new(nodepool.Never), ExpireAfter: new(nodepool.Never)},
		},
		"a map setter sets one key": {
			s.WithLimit("cpu", resource.Quantity{}).WithLimit("pods", one).WithLimit("cpu", one),
			spec{Limits: map[string]resource.Quantity{"cpu": one, "pods": one}},
		},
		"node labels":   {s.WithNodeLabel("a", "b").WithObjectAnnotation("a", "b"), spec{NodeLabels: ab, ObjectAnnotations: ab}},
		"object labels": {s.WithObjectLabel("a", "b").WithNodeAnnotation("a", "b"), spec{ObjectLabels: ab, NodeAnnotations: ab}},
		"removing the last entry unsets": {
			spec{NodeLabels: ab, NodeAnnotations: ab, ObjectLabels: ab, ObjectAnnotations: ab}.WithLimit("cpu", one).WithTaints(a).
				WithoutNodeLabel("a").WithoutNodeAnnotation("a").WithoutObjectLabel("a").WithoutObjectAnnotation("a").WithoutLimit("cpu").WithoutTaint("a"),
			s,
		},
		"removing what is absent": {spec{NodeLabels: ab}.WithoutNodeLabel("x").WithoutLimit("x").WithoutRequirement(nil), spec{NodeLabels: ab}},
		"a list setter replaces":  {s.WithTaints(a).WithTaints(b), spec{Taints: []nodepool.Taint{b}}},
		"a taint goes from both lists": {
			s.WithTaints(a, b).WithStartupTaints(b, a).WithoutTaint("a"),
			spec{Taints: []nodepool.Taint{b}, StartupTaints: []nodepool.Taint{b}},
		},
		"budgets": {
			s.WithBudgets(nodepool.MaxPercent(5), nodepool.MaxNodes(0).During("@daily", time.Hour).For(nodepool.Drifted)),
			spec{Budgets: []nodepool.Budget{{Nodes: "5%"}, {Nodes: "0", Schedule: "@daily", Duration: new(time.Hour), Reasons: []nodepool.Reason{"Drifted"}}}},
		},
		"no budgets is the default, not no limit": {s.WithBudgets(nodepool.MaxNodes(1)).WithBudgets([]nodepool.Budget{}...), s},
		"requirements replace by key": {
			s.WithRequirements(nodepool.InstanceCPU.In(2, 4)).WithArchitectures(nodepool.ARM64).
				WithRequirements(nodepool.InstanceCPU.AtLeast(4), nodepool.InstanceCPU.LessThan(9)),
			spec{Requirements: requirements{
				{Key: arch, Operator: "In", Values: []string{"arm64"}},
				{Key: cpu, Operator: "Gte", Values: []string{"4"}}, {Key: cpu, Operator: "Lt", Values: []string{"9"}},
			}},
		},
		"an old name is the same key": {
			s.WithRequirements(nodepool.Key("beta.kubernetes.io/arch").In("amd64")).WithRequirements(nodepool.ArchitectureKey.Exists()),
			spec{Requirements: requirements{{Key: arch, Operator: "Exists"}}},
		},
		"without a requirement": {
			s.WithRequirements(nodepool.InstanceCPU.AtMost(8), nodepool.InstanceCPU.NotIn(1), nodepool.OSKey.NotIn(nodepool.Windows).WithMinValues(1)).
				WithoutRequirement(nodepool.InstanceCPU),
			spec{Requirements: requirements{{Key: "kubernetes.io/os", Operator: "NotIn", Values: []string{"windows"}, MinValues: new(int32(1))}}},
		},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestForksAreIndependent(t *testing.T) {
	build := func() nodepool.Spec {
		return nodepool.New("base", "default").WithNodeLabel("team", "none").
			WithRequirements(nodepool.InstanceCategory.In("c"), nodepool.Zone.Exists(), nodepool.Region.Exists())
	}
	base := build()
	spot, arm := base.WithCapacityTypes(nodepool.Spot), base.WithArchitectures(nodepool.ARM64)
	arm.NodeLabels["team"], arm.Requirements[0].Values[0] = "arm", "m"
	if diff := cmp.Diff([]nodepool.Spec{build(), build().WithCapacityTypes(nodepool.Spot)}, []nodepool.Spec{base, spot}); diff != "" {
		t.Errorf("one fork reached the others (-want +got):\n%s", diff)
	}
}
