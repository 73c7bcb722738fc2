// Quickstart builds one pool and class, and prints them for a release of each
// of Karpenter's three APIs.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	class := nodeclass.New("default").
		WithFamily(nodeclass.Bottlerocket).
		WithRole("KarpenterNodeRole-demo").
		WithInstanceProfile("KarpenterNodeInstanceProfile-demo"). // for releases that take no role
		WithDiscovery("demo")

	pool := nodepool.New("default", class.Name).
		WithCapacityTypes(nodepool.Spot, nodepool.OnDemand).
		WithRequirements(
			nodepool.InstanceCategory.In("c", "m", "r"),
			nodepool.InstanceGeneration.AtLeast(5),
		).
		WithLimit("cpu", resource.MustParse("1000")).
		WithConsolidation(nodepool.WhenEmpty, 30*time.Second)

	config := karpenter.Config{Pools: []nodepool.Spec{pool}, Classes: []nodeclass.Spec{class}}

	// 0.31 does not support Kubernetes 1.29: that is a warning, and it still renders.
	for _, release := range []string{"0.31.5", "0.37.8", "1.14.1"} {
		target, err := versions.NewTarget(release, "1.29")
		if err != nil {
			return err
		}
		result, err := config.Render(target)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "---\n# %s\n", target)
		for _, finding := range result.Findings.WithSeverity(karpkit.SeverityWarning) {
			fmt.Fprintln(out, "#", finding)
		}
		if err := result.WriteYAML(out); err != nil {
			return err
		}
	}
	return nil
}
