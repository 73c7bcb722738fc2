package versions_test

import (
	"fmt"
	"log"

	"github.com/karpkit/karpkit/versions"
)

// An unsupported pair is a warning that says what would work.
func ExampleNewTarget() {
	target, err := versions.NewTarget("v0.34.0", "v1.22.17-eks-48e63af")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(target, "takes", target.API())
	fmt.Println(target.Findings())
	// Output:
	// Karpenter 0.34.0 on Kubernetes 1.22 takes v1beta1
	// warning: Karpenter 0.34.0 supports Kubernetes 1.23 to 1.29, not 1.22 [kubernetes-unsupported] (fix: for Kubernetes 1.22 use Karpenter 0.21.0 to 0.27.8)
}

func ExampleTarget_Supports() {
	target, err := versions.NewTarget("0.33.2", "")
	if err != nil {
		log.Fatal(err)
	}
	if !target.Supports(versions.FeatureBudgets) {
		fmt.Println("budgets are in", versions.FeatureBudgets.Releases())
	}
	// Output: budgets are in 0.34.0 and later
}

func ExampleReleasesFor() {
	kubernetes, err := versions.Parse("1.33+")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("use at least", versions.ReleasesFor(kubernetes)[0].Version)
	// Output: use at least 1.5.0
}
