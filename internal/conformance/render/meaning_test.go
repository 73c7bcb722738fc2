package render_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/nodepool"
)

// meaning is what Karpenter makes of a stored pool and class. It is worked out
// here from each era's defaults, not by karpkit's decoders.
type meaning struct {
	// Narrowed holds the labels whose values are limited.
	Narrowed []string
	// Consolidation is "off", or the nodes that go and the delay.
	Consolidation string
	Expiry        string
	Metadata      string
}

func meaningOf(t *testing.T, s subject, pool, class map[string]any) meaning {
	t.Helper()
	options := at(class, "spec", "metadataOptions")
	if s.api() == release.Alpha {
		m := alphaMeaning(pool["spec"].(map[string]any))
		if m.Metadata = toJSON(t, options); options == nil {
			m.Metadata = "the controller's own, with a hop limit of 2"
		}
		return m
	}
	m := meaning{Narrowed: narrowed(at(pool, "spec", "template", "spec", "requirements")), Metadata: toJSON(t, options)}
	m.Expiry = length(t, cmp.Or(at(pool, "spec", "template", "spec", "expireAfter"), at(pool, "spec", "disruption", "expireAfter")))
	policy, after := at(pool, "spec", "disruption", "consolidationPolicy"), at(pool, "spec", "disruption", "consolidateAfter")
	// Beta has no delay for underutilized nodes, and 1.0's conversion drops even Never.
	if policy == "WhenUnderutilized" && (after == nil || s.Release.AtLeast(1, 0, 0)) {
		after = "0s"
	}
	switch {
	case after == nil || after == "Never":
		m.Consolidation = "off"
	case policy == "WhenEmpty":
		m.Consolidation = "empty after " + length(t, after)
	default:
		m.Consolidation = "underutilized after " + length(t, after)
	}
	return m
}

// alphaMeaning applies the defaults of the provider's mutating webhook, from
// its pkg/apis/v1alpha5/provisioner.go.
func alphaMeaning(spec map[string]any) meaning {
	m := meaning{Narrowed: narrowed(spec["requirements"]), Consolidation: "off", Expiry: "Never"}
	requirements, _ := spec["requirements"].([]any)
	for _, keys := range [][]string{
		{"kubernetes.io/os"}, {"kubernetes.io/arch"}, {"karpenter.sh/capacity-type"},
		{"karpenter.k8s.aws/instance-category", "karpenter.k8s.aws/instance-generation", "karpenter.k8s.aws/instance-family", "node.kubernetes.io/instance-type"},
	} {
		if !slices.ContainsFunc(requirements, func(r any) bool { return slices.Contains(keys, r.(map[string]any)["key"].(string)) }) {
			m.Narrowed = append(m.Narrowed, keys[0])
		}
	}
	if seconds, ok := spec["ttlSecondsAfterEmpty"].(int64); ok {
		m.Consolidation = fmt.Sprint("empty after ", time.Duration(seconds)*time.Second)
	} else if at(spec, "consolidation", "enabled") == true {
		m.Consolidation = "underutilized after 0s"
	}
	if seconds, ok := spec["ttlSecondsUntilExpired"].(int64); ok {
		m.Expiry = fmt.Sprint(time.Duration(seconds) * time.Second)
	}
	return m
}

// narrowed passes over Exists, since every instance has the labels used here.
func narrowed(requirements any) []string {
	var keys []string
	list, _ := requirements.([]any)
	for _, r := range list {
		if r := r.(map[string]any); r["operator"] != "Exists" {
			keys = append(keys, r["key"].(string))
		}
	}
	return keys
}

func length(t *testing.T, value any) string {
	t.Helper()
	if value == nil || value == "Never" {
		return "Never"
	}
	d, err := time.ParseDuration(value.(string))
	if err != nil {
		t.Fatal(err)
	}
	return d.String()
}

func TestSpecMeansTheSameOnEveryRelease(t *testing.T) {
	// These are the defaults of Karpenter 1.14.1's CRDs.
	const metadata = `{"httpEndpoint":"enabled","httpProtocolIPv6":"disabled","httpPutResponseHopLimit":1,"httpTokens":"required"}`
	const atOnce, month = "underutilized after 0s", "720h0m0s"
	change := func(edit func(*nodepool.Spec)) nodepool.Spec {
		pool := basePool()
		edit(&pool)
		return pool
	}
	cases := []struct {
		name string
		pool nodepool.Spec
		want meaning
	}{
		{"nothing set", basePool(), meaning{nil, atOnce, month, metadata}},
		{"spot only", basePool().WithCapacityTypes(nodepool.Spot), meaning{[]string{"karpenter.sh/capacity-type"}, atOnce, month, metadata}},
		{"a generation", basePool().WithRequirements(nodepool.InstanceGeneration.AtLeast(6)),
			meaning{[]string{"karpenter.k8s.aws/instance-generation"}, atOnce, month, metadata}},
		{"never disrupted", basePool().WithoutConsolidation().WithoutExpiry(), meaning{nil, "off", "Never", metadata}},
		{"only an expiry", basePool().WithExpireAfter(time.Hour), meaning{nil, atOnce, "1h0m0s", metadata}},
		{"only the default budget", basePool().WithBudgets(nodepool.MaxPercent(10)), meaning{nil, atOnce, month, metadata}},
		{"only a policy", change(func(p *nodepool.Spec) { p.ConsolidationPolicy = nodepool.WhenEmpty }), meaning{nil, "empty after 0s", month, metadata}},
		{"only Never", change(func(p *nodepool.Spec) { p.ConsolidateAfter = new(nodepool.Never) }), meaning{nil, "off", month, metadata}},
		{"Never and no budgets", change(func(p *nodepool.Spec) { p.ConsolidateAfter, p.Budgets = new(nodepool.Never), []nodepool.Budget{} }),
			meaning{nil, "off", month, metadata}},
		{"underutilized never", basePool().WithConsolidation(nodepool.WhenEmptyOrUnderutilized, nodepool.Never), meaning{nil, "off", month, metadata}},
		{"balanced never", basePool().WithConsolidation(nodepool.Balanced, nodepool.Never), meaning{nil, "off", month, metadata}},
		{"empty later", basePool().WithConsolidation(nodepool.WhenEmpty, 90*time.Second), meaning{nil, "empty after 1m30s", month, metadata}},
	}
	for _, s := range subjects(t) {
		for _, c := range cases {
			result, err := configOf(c.pool, baseClass()).Render(s.target)
			if err != nil {
				t.Fatalf("%s, %s: %v", s.name, c.name, err)
			}
			pool, class := s.Default(result.Objects[1].Object), s.Default(result.Objects[0].Object)
			if diff := gocmp.Diff(c.want, meaningOf(t, s, pool, class)); diff != "" {
				t.Errorf("%s, %s (-want +got):\n%s", s.name, c.name, diff)
			}
			budgets := toJSON(t, at(pool, "spec", "disruption", "budgets"))
			if c.pool.Budgets == nil && s.Release.AtLeast(0, 34, 0) && budgets != `[{"nodes":"10%"}]` {
				t.Errorf("%s, %s: the budgets are %s, not the default", s.name, c.name, budgets)
			}
		}
	}
}
