// Minimal prints one pool and class for one release. It is the README's example.
package main

import (
	"log"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	class := nodeclass.New("default").
		WithFamily(nodeclass.Bottlerocket).
		WithRole("KarpenterNodeRole-demo").
		WithInstanceProfile("KarpenterNodeInstanceProfile-demo"). // for releases that take no role
		WithDiscovery("demo")                                     // subnets and security groups by tag

	pool := nodepool.New("default", class.Name).
		WithCapacityTypes(nodepool.Spot, nodepool.OnDemand).
		WithRequirements(
			nodepool.InstanceCategory.In("c", "m", "r"),
			nodepool.InstanceGeneration.AtLeast(5),
		).
		WithLimit("cpu", resource.MustParse("1000")).
		WithConsolidation(nodepool.WhenEmpty, 30*time.Second)

	target, err := versions.NewTarget("v0.34.0", "1.29") // Karpenter, Kubernetes ("" if unknown)
	if err != nil {
		return err
	}
	config := karpenter.Config{Pools: []nodepool.Spec{pool}, Classes: []nodeclass.Spec{class}}
	result, err := config.Render(target)
	for _, finding := range result.Findings { // result is never nil
		log.Print(finding)
	}
	if err != nil {
		return err
	}
	return result.WriteYAML(os.Stdout)
}
