package presets_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/karpenter/presets"
	"github.com/karpkit/karpkit/versions"
)

// Adjust a preset, and combine it with another.
func Example() {
	target, err := versions.NewTarget("1.14.1", "1.34")
	if err != nil {
		log.Fatal(err)
	}

	identity := presets.Identity{Role: "KarpenterNodeRole-demo"}
	spark := presets.SparkEBS("demo", identity, resource.MustParse("500Gi"))
	spark.Pool = spark.Pool.WithLimit("cpu", resource.MustParse("4000"))
	spark.Class = spark.Class.WithTag("team", "data")

	result, err := presets.Config(presets.GeneralPurpose("demo", identity), spark).Render(target)
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range result.Objects {
		fmt.Println(object.GetKind(), object.GetName())
	}
	// Output:
	// EC2NodeClass general-purpose
	// EC2NodeClass spark-ebs
	// NodePool general-purpose
	// NodePool spark-ebs
}
