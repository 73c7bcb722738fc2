package helm_test

import (
	"testing"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/karpenter/helm"
	"github.com/karpkit/karpkit/versions"
)

func TestGatesWithNoKeyAreNamed(t *testing.T) {
	v1, err := versions.NewTarget("1.14.1", "")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		target versions.Target
		named  bool
	}{
		"misspelt":     {v1.WithFeatureGate("NodeRepiar", true), true},
		"always on":    {v1.WithFeatureGate(versions.GateDrift, false), true},
		"on as it is":  {v1.WithFeatureGate(versions.GateDrift, true), false},
		"set, and not": {v1.WithFeatureGate(versions.GateNodeRepair, true).WithFeatureGate(versions.GateNodeRepair, false), false},
	} {
		result, err := helm.Charts(c.target, karpenter.Config{}, helm.Settings{ClusterName: "demo"})
		if err != nil || result.Findings.Has(karpkit.CodeChartValueUnread) != c.named {
			t.Errorf("%s: %v", name, result.Findings)
		}
	}
}
