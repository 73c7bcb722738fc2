package specgen

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/internal/ami"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

func (g generator) pool(name string, class nodeclass.Spec) nodepool.Spec {
	pool := nodepool.Spec{
		Name: name, ObjectLabels: g.labels(), ObjectAnnotations: g.notes(),
		Class: g.classRef(class.Name), Requirements: g.requirements(class.Family),
		NodeLabels: g.labels(), NodeAnnotations: g.notes(),
		Taints: g.taints("example.com/dedicated", "nvidia.com/gpu"), StartupTaints: g.taints("node.cilium.io/agent-not-ready"),
	}
	if g.oneIn(4) {
		pool.Kubelet = g.kubelet(class.Family)
	}
	if g.uses(versions.FeatureReplicas, 6) {
		pool.Replicas = new(g.Int64N(5))
		if g.oneIn(2) {
			pool = pool.WithLimit("nodes", resource.MustParse("10"))
		}
	} else {
		pool.Weight, pool.Limits = maybe[int32](g, 3, 1, 50, 100), g.limits()
	}
	g.disruption(&pool)
	return pool
}

func (g generator) classRef(name string) nodepool.ClassRef {
	switch {
	case !g.oneIn(3):
		return nodepool.ClassRef{Name: name}
	case g.target.API() == versions.V1:
		return nodepool.ClassRef{Name: name, Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}
	default:
		return nodepool.ClassRef{Name: name, APIVersion: pick(g, "", "karpenter.k8s.aws/v1beta1"), Kind: "EC2NodeClass"}
	}
}

func (g generator) requirements(family nodeclass.Family) []nodepool.Requirement {
	var all []nodepool.Requirement
	add := func(n int, choices ...nodepool.Requirement) {
		if g.oneIn(n) {
			all = append(all, pick(g, choices...))
		}
	}
	add(2, nodepool.CapacityTypeKey.In(some(g, nodepool.Spot, nodepool.OnDemand)...), nodepool.CapacityTypeKey.NotIn(nodepool.Spot))
	if ami.IsWindows(family) {
		add(2, nodepool.OSKey.In(nodepool.Windows))
	} else {
		add(4, nodepool.OSKey.In(nodepool.Linux))
		add(3, nodepool.ArchitectureKey.In(some(g, nodepool.AMD64, nodepool.ARM64)...), nodepool.ArchitectureKey.Exists())
	}
	add(2, nodepool.InstanceCategory.In(some(g, "c", "m", "r")...), nodepool.InstanceCategory.NotIn("t"))
	add(3, nodepool.InstanceGeneration.AtLeast(5), nodepool.InstanceGeneration.GreaterThan(2), nodepool.InstanceGeneration.AtLeast(0))
	add(3, nodepool.InstanceCPU.AtMost(64), nodepool.InstanceCPU.LessThan(33), nodepool.InstanceCPU.In(4, 8, 16))
	add(5, nodepool.InstanceGPUCount.DoesNotExist(), nodepool.InstanceHypervisor.In("nitro"))
	add(5, nodepool.Zone.In(some(g, "eu-west-1a", "eu-west-1b")...), nodepool.Key("example.com/shard").In("1", "no"))
	if g.uses(versions.FeatureMinValues, 4) {
		all = append(all, nodepool.InstanceFamily.Exists().WithMinValues(1+g.Int32N(2)))
	}
	return all
}

func (g generator) taints(keys ...string) []nodepool.Taint {
	if !g.oneIn(3) {
		return nil
	}
	var taints []nodepool.Taint
	for _, key := range some(g, keys...) {
		taints = append(taints, nodepool.Taint{
			Key: key, Value: pick(g, "", "true", "batch"),
			Effect:    pick(g, nodepool.NoSchedule, nodepool.PreferNoSchedule, nodepool.NoExecute),
			TimeAdded: maybe(g, 6, time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC)),
		})
	}
	return taints
}

func (g generator) limits() map[string]resource.Quantity {
	if g.oneIn(2) {
		return nil
	}
	limits := map[string]resource.Quantity{"cpu": resource.MustParse(pick(g, "1000", "1k", "200", "100500m"))}
	if g.oneIn(2) {
		limits["memory"] = resource.MustParse(pick(g, "1000Gi", "2Ti", "1500G", "1.5Ti"))
	}
	if g.oneIn(5) {
		limits["nvidia.com/gpu"] = resource.MustParse("8")
	}
	if g.uses(versions.FeatureNodeLimit, 4) {
		limits["nodes"] = resource.MustParse("20")
	}
	return limits
}

func (g generator) disruption(pool *nodepool.Spec) {
	pool.ConsolidationPolicy = pick(g, "", nodepool.WhenEmpty, nodepool.WhenEmptyOrUnderutilized)
	if g.uses(versions.FeatureBalancedConsolidation, 4) {
		pool.ConsolidationPolicy = nodepool.Balanced
	}
	pool.ConsolidateAfter = maybe(g, 2, 0, nodepool.Never)
	if (pool.ConsolidationPolicy == nodepool.WhenEmpty || g.target.Supports(versions.FeatureConsolidationDelay)) && g.oneIn(2) {
		pool.ConsolidateAfter = new(pick(g, 30*time.Second, 90*time.Second, time.Hour))
	}
	pool.ExpireAfter = maybe(g, 2, nodepool.Never, 720*time.Hour, 168*time.Hour, 36*time.Hour+30*time.Minute)
	if g.uses(versions.FeatureTerminationGracePeriod, 3) {
		pool.TerminationGracePeriod = new(pick(g, 48*time.Hour, 90*time.Minute))
	}
	if !g.uses(versions.FeatureBudgets, 2) {
		return
	}
	pool.Budgets = []nodepool.Budget{pick(g, nodepool.MaxPercent(20), nodepool.MaxNodes(5), nodepool.Budget{})}
	if g.oneIn(2) {
		window := nodepool.MaxNodes(0).During(pick(g, "0 9 * * mon-fri", "@daily", "*/30 1 * * *"), pick(g, 8*time.Hour, 90*time.Minute, 10*time.Minute))
		if g.uses(versions.FeatureBudgetReasons, 2) {
			window = window.For(some(g, nodepool.Empty, nodepool.Underutilized, nodepool.Drifted)...)
		}
		pool.Budgets = append(pool.Budgets, window)
	}
	if g.uses(versions.FeatureUnhealthyBudgets, 3) {
		pool.Budgets = append(pool.Budgets, nodepool.MaxNodes(1).For(nodepool.Unhealthy))
	}
	if g.oneIn(12) {
		pool.Budgets = []nodepool.Budget{}
	}
}
