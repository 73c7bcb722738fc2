package cluster_test

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/rest"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/karpenter/cluster"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

// restConfig comes from clientcmd or rest.InClusterConfig in a real program. The
// examples need a server, so testExamples runs them and checks what they print.
var restConfig *rest.Config

// Ask the cluster what to render for.
func ExampleDetect() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	installation, err := cluster.Detect(ctx, restConfig)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(installation.Target.Karpenter(), installation.Target.API())
}

// Write a spec in whichever API the cluster runs.
func ExampleApply() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	class := nodeclass.New("spark").WithFamily(nodeclass.Bottlerocket).WithRole("KarpenterNodeRole-demo").WithDiscovery("demo")
	pool := nodepool.New("spark", class.Name).WithCapacityTypes(nodepool.Spot)
	config := karpenter.Config{Pools: []nodepool.Spec{pool}, Classes: []nodeclass.Spec{class}}

	applied, err := cluster.Apply(ctx, restConfig, config, "my-installer", cluster.ApplyOptions{})
	for _, object := range applied.Objects { // also beside an error
		fmt.Println(object)
	}
	for _, orphan := range applied.Orphans {
		fmt.Println(orphan, "is no longer in the config")
	}
	if err != nil {
		fmt.Println(err)
	}
}

// Learn whether a change replaces nodes before making it.
func ExamplePreflight() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	pool := nodepool.New("spark", "spark").WithCapacityTypes(nodepool.Spot).WithNodeLabel("team", "data")
	config := karpenter.Config{Pools: []nodepool.Spec{pool}} // its class is in the cluster

	report, err := cluster.Preflight(ctx, restConfig, config)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, pool := range report.Comparison.Pools {
		fmt.Println(pool.Name, pool.Effect)
	}
}

// Take the live objects as specs, to edit or to render for another release.
func ExampleExport() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	config, _, err := cluster.Export(ctx, restConfig)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, pool := range config.Pools {
		fmt.Println(pool.Name, "uses", pool.Class.Name)
	}
}
