package upstream_test

import (
	"fmt"
	"log"

	"github.com/karpkit/karpkit/karpenter/presets"
	"github.com/karpkit/karpkit/karpenter/upstream"
	"github.com/karpkit/karpkit/versions"
)

// Go to Karpenter's types and back.
func Example() {
	target, err := versions.NewTarget("1.14.1", "1.34")
	if err != nil {
		log.Fatal(err)
	}
	result, err := presets.Config(presets.Graviton("demo", presets.Identity{Role: "nodes"})).Render(target)
	if err != nil {
		log.Fatal(err)
	}

	objects, _, err := upstream.FromResult(result)
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range objects.All() { // each is ready for client.Create
		fmt.Printf("%T %s\n", object, object.GetName())
	}

	config, _, err := objects.Config()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Classes[0].Family, *config.Pools[0].ExpireAfter)
	// Output:
	// *v1.EC2NodeClass graviton
	// *v1.NodePool graviton
	// AL2023 720h0m0s
}
