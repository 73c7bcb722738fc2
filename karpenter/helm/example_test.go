package helm_test

import (
	"fmt"
	"log"
	"os"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/karpenter/helm"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// A pool with replicas needs a feature gate, which the values turn on.
func ExampleCharts() {
	target, err := versions.NewTarget("1.14.1", "1.34")
	if err != nil {
		log.Fatal(err)
	}
	config := karpenter.Config{Pools: []nodepool.Spec{nodepool.New("static", "default").WithReplicas(3)}}

	result, err := helm.Charts(target, config, helm.Settings{
		ClusterName:       "123",
		InterruptionQueue: "karpenter-events",
		RoleARN:           "arn:aws:iam::111122223333:role/karpenter",
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, chart := range []helm.Chart{result.CRDs, result.Controller} {
		fmt.Println("#", chart.Ref, chart.Version, "in", chart.Namespace)
		if err := chart.WriteValues(os.Stdout); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// # oci://public.ecr.aws/karpenter/karpenter-crd 1.14.1 in kube-system
	// {}
	// # oci://public.ecr.aws/karpenter/karpenter 1.14.1 in kube-system
	// serviceAccount:
	//   annotations:
	//     eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/karpenter
	// settings:
	//   clusterName: "123"
	//   featureGates:
	//     staticCapacity: true
	//   interruptionQueue: karpenter-events
}
