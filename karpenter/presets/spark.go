package presets

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

func spark(name, cluster string, identity Identity, categories ...string) Preset {
	p := mainstream(name, cluster, identity, categories...)
	p.Pool = p.Pool.
		WithCapacityTypes(nodepool.Spot, nodepool.OnDemand).
		WithRequirements(nodepool.InstanceCPU.GreaterThan(3)).
		WithTaints(taint("dedicated", "spark")).
		WithConsolidation(nodepool.WhenEmpty, 2*time.Minute)
	return p
}

// SparkNVMe is memory-optimised capacity for Spark jobs that shuffle much, named
// "spark-nvme" (0.35 on, for AL2023).
//
// It takes amd64 types of the r category that have local NVMe disks and at least
// 4 CPUs, and stripes those disks as pod storage, so Spark's scratch space needs
// no volume. Moving an executor loses its shuffle files, so only nodes that have
// been empty for 2 minutes are removed. Executors can be restarted, so spot is
// preferred; a driver cannot, so have it select karpenter.sh/capacity-type:
// on-demand. Pods must tolerate the taint dedicated=spark.
func SparkNVMe(cluster string, identity Identity) Preset {
	p := spark("spark-nvme", cluster, identity, "r")
	p.Pool = p.Pool.WithRequirements(nodepool.InstanceLocalNVMe.GreaterThan(0))
	p.Class = p.Class.WithInstanceStorePolicy(nodeclass.RAID0)
	return p
}

// SparkEBS is capacity for Spark with its scratch space on one encrypted gp3
// volume of the size, named "spark-ebs" (0.35 on, for AL2023).
//
// The volume also holds the system and images. Needing no local disks, it takes
// the m and r categories, and so has more spot capacity to draw on. The rest is
// as for [SparkNVMe].
func SparkEBS(cluster string, identity Identity, volumeSize resource.Quantity) Preset {
	p := spark("spark-ebs", cluster, identity, "m", "r")
	p.Class = p.Class.WithPodStorage(volumeSize)
	return p
}
