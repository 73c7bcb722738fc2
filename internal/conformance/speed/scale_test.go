package speed_test

import (
	"bytes"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// fleet returns pools of which half share one class, and the rest have one class to ten.
func fleet(pools int, team string) karpenter.Config {
	class := nodeclass.New("shared").WithFamily(nodeclass.AL2).WithInstanceProfile("nodes").WithDiscovery("demo").WithTag("team", team)
	config := karpenter.Config{Classes: []nodeclass.Spec{class}}
	for i := range pools {
		if i >= pools/2 && i%10 == 0 {
			class = class.WithName(fmt.Sprintf("class-%d", i))
			config.Classes = append(config.Classes, class)
		}
		config.Pools = append(config.Pools, nodepool.New(fmt.Sprintf("pool-%d", i), class.Name).
			WithCapacityTypes(nodepool.Spot).
			WithRequirements(nodepool.InstanceCategory.In("c", "m"), nodepool.InstanceGeneration.GreaterThan(4)).
			WithNodeLabel("example.com/team", team).
			WithLimit("cpu", resource.MustParse("100")))
	}
	return config
}

func written(b *testing.B, config karpenter.Config, target versions.Target) karpenter.Source {
	b.Helper()
	result, err := config.Render(target)
	must(b, err)
	var out bytes.Buffer
	must(b, result.WriteYAML(&out))
	return karpenter.Source{Name: "fleet.yaml", Data: out.Bytes()}
}

// BenchmarkScale starts each verb but render from bytes.
func BenchmarkScale(b *testing.B) {
	alpha, v1 := target(b, "0.31.5"), target(b, "1.14.1")
	parse := func(source karpenter.Source) *karpenter.Manifests {
		manifests, _ := karpenter.Parse(source)
		return manifests
	}
	for _, pools := range []int{100, 1000, 10000} {
		config := fleet(pools, "a")
		old, current, changed := written(b, config, alpha), written(b, config, v1), written(b, fleet(pools, "b"), v1)
		for _, verb := range []struct {
			name string
			run  func() error
		}{
			{"render", func() error { _, err := config.Render(v1); return err }},
			{"validate", func() error { _, err := parse(current).Validate(v1); return err }},
			{"migrate", func() error { _, err := parse(old).Migrate(v1); return err }},
			{"diff", func() error { _, err := karpenter.Diff(parse(current), parse(changed), v1); return err }},
		} {
			b.Run(fmt.Sprintf("%s/%d", verb.name, pools), func(b *testing.B) {
				measure(b, pools, "pool", func() { must(b, verb.run()) })
			})
		}
	}
}
