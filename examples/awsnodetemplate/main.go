// Awsnodetemplate builds the Bottlerocket pool and class of Karpenter's early
// custom user data example, and prints them for the releases on its command
// line, or else for 0.21.0, 0.34.0 and 1.14.1.
package main

import (
	"fmt"
	"io"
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
	releases := os.Args[1:]
	if len(releases) == 0 {
		releases = []string{"0.21.0", "0.34.0", "1.14.1"}
	}
	if err := run(os.Stdout, releases...); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, releases ...string) error {
	class := nodeclass.New("default").
		WithFamily(nodeclass.Bottlerocket).
		WithInstanceProfile("myInstanceProfile").
		WithDiscovery("my-cluster").
		WithUserData("[settings.kubernetes]\nkube-api-qps = 30\n")

	pool := nodepool.New("default", class.Name).
		WithLimit("cpu", resource.MustParse("20")).
		WithConsolidation(nodepool.WhenEmpty, 30*time.Second).
		WithoutExpiry() // as in a Provisioner that does not say

	config := karpenter.Config{Pools: []nodepool.Spec{pool}, Classes: []nodeclass.Spec{class}}
	for _, release := range releases {
		target, err := versions.NewTarget(release, "")
		if err != nil {
			return err
		}
		result, err := config.Render(target)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "---\n# %s\n", target)
		if err := result.WriteYAML(out); err != nil {
			return err
		}
	}
	return nil
}
