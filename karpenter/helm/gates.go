package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/rules"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// chartGate is a gate that the chart has from a minor release on.
type chartGate struct {
	gate         versions.Gate
	major, minor int
	group, key   string
	// feature is what a spec uses when it needs the gate.
	feature versions.Feature
}

const coreGates, awsGates = "featureGates", "awsFeatureGates"

// The gates of charts/karpenter/templates/deployment.yaml.
var chartGates = [...]chartGate{
	{versions.GateDrift, 0, 21, coreGates, "drift", ""},
	{versions.GateSpotToSpotConsolidation, 0, 34, coreGates, "spotToSpotConsolidation", ""},
	{versions.GateNodeRepair, 1, 1, coreGates, "nodeRepair", versions.FeatureUnhealthyBudgets},
	{versions.GateReservedCapacity, 1, 3, coreGates, "reservedCapacity", versions.FeatureCapacityReservations},
	{"NodeOverlay", 1, 7, coreGates, "nodeOverlay", ""},
	{versions.GateStaticCapacity, 1, 8, coreGates, "staticCapacity", versions.FeatureReplicas},
	{"CapacityBuffer", 1, 14, coreGates, "capacityBuffer", ""},
	{"TerminateFirstDrift", 1, 15, coreGates, "terminateFirstDrift", ""},
	{"TerminateFirstRepair", 1, 15, coreGates, "terminateFirstRepair", ""},
	{"PodDeletionCostManagement", 1, 15, coreGates, "podDeletionCostManagement", ""},
	{versions.GateNodeClassCEL, 1, 15, awsGates, "nodeClassCEL", versions.FeatureKubeletExtra},
	{"DRANVIDIAGPU", 1, 15, awsGates, "draNVIDIAGPU", ""},
	{"DRAEFA", 1, 15, awsGates, "draEFA", ""},
	{"RebootForRepair", 1, 15, awsGates, "rebootForRepair", ""},
}

func (b *builder) gates(values map[string]any, config karpenter.Config) {
	defaults, _ := versions.NewTarget(b.release.String(), "") // the release came from a valid target
	needs := neededGates(config)
	b.reportUnwritableGates()
	for _, g := range chartGates {
		on := b.target.FeatureGate(g.gate)
		changed := on != defaults.FeatureGate(g.gate)
		// A setting that the release cannot express is never applied, so needs nothing.
		needed := slices.Contains(needs, g.gate) && b.target.Supports(g.feature)
		// The 1.8.0 chart misspells this key's default, and the gate has no value without it.
		undefined := g.gate == versions.GateStaticCapacity && b.release == versions.Version{Major: 1, Minor: 8}
		switch {
		case changed && b.release.Before(g.major, g.minor, 0):
			b.report(karpkit.SeverityWarning, karpkit.CodeChartValueUnread, "",
				fmt.Sprintf("Karpenter %s has no feature gate %s, so it is left out", b.release, g.gate),
				fmt.Sprintf("take it off the target, or use %d.%d.0 or later", g.major, g.minor))
		case changed || needed || undefined:
			if needed && !on {
				b.report(karpkit.SeverityInfo, karpkit.CodeGateTurnedOn, "",
					fmt.Sprintf("the config needs the feature gate %s, so the values turn it on", g.gate),
					"record it as on with Target.WithFeatureGate, so that rendering knows of it too")
			}
			if g.gate == versions.GateDrift && b.release.Before(0, 32, 0) {
				g.key = "driftEnabled"
			}
			set(values, on || needed, "settings", g.group, g.key)
		}
	}
}

// reportUnwritableGates names the recorded gates for which no chart has a key.
func (b *builder) reportUnwritableGates() {
	var known []versions.Gate
	for _, g := range chartGates {
		known = append(known, g.gate)
	}
	recorded := b.target.RecordedGates()
	for _, gate := range slices.Sorted(maps.Keys(recorded)) {
		fix := "take it off the target, or add its key to the values yourself"
		if nearest, ok := text.Nearest(string(gate), known); ok {
			fix = fmt.Sprintf("did you mean %s?", nearest)
		}
		if !slices.Contains(known, gate) {
			b.report(karpkit.SeverityWarning, karpkit.CodeChartValueUnread, "",
				fmt.Sprintf("karpkit knows no feature gate %s, so it is left out", text.Quote(gate)), fix)
		} else if recorded[gate] != b.target.FeatureGate(gate) {
			b.report(karpkit.SeverityWarning, karpkit.CodeChartValueUnread, "",
				fmt.Sprintf("the feature gate %s cannot be turned off on Karpenter %s", gate, b.release), "use a disruption budget instead")
		}
	}
}

func neededGates(config karpenter.Config) []versions.Gate {
	var gates []versions.Gate
	for i := range config.Pools {
		if pool := &config.Pools[i]; usesAWSClass(pool.Class) { // another controller has gates of its own
			gates = append(gates, rules.Gates(pool, nil)...)
		}
	}
	for i := range config.Classes {
		gates = append(gates, rules.Gates(nil, &config.Classes[i])...)
	}
	return gates
}

func usesAWSClass(ref nodepool.ClassRef) bool {
	group := ref.Group
	if before, _, found := strings.Cut(ref.APIVersion, "/"); group == "" && found {
		group = before
	}
	return !checkable(group) || group == "karpenter.k8s.aws"
}
