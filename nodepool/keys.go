package nodepool

// CapacityType is a way of buying an instance.
type CapacityType string

// The capacity types.
const (
	OnDemand CapacityType = "on-demand"
	Spot     CapacityType = "spot"
	// Reserved uses the capacity reservations that the class selects (1.3 on).
	Reserved CapacityType = "reserved"
)

// Architecture is a CPU architecture.
type Architecture string

// The architectures.
const (
	AMD64 Architecture = "amd64"
	ARM64 Architecture = "arm64"
)

// OS is an operating system.
type OS string

// The operating systems.
const (
	Linux   OS = "linux"
	Windows OS = "windows"
)

// Tenancy says whether an instance shares its hardware with other accounts.
type Tenancy string

// The tenancies.
const (
	DefaultTenancy   Tenancy = "default"
	DedicatedTenancy Tenancy = "dedicated"
)

// Well-known labels with a closed set of values.
const (
	CapacityTypeKey EnumKey[CapacityType] = "karpenter.sh/capacity-type"
	ArchitectureKey EnumKey[Architecture] = "kubernetes.io/arch"
	OSKey           EnumKey[OS]           = "kubernetes.io/os"
	TenancyKey      EnumKey[Tenancy]      = "karpenter.k8s.aws/instance-tenancy" // 1.9 on
)

// Well-known labels with text values.
const (
	InstanceType                     Key = "node.kubernetes.io/instance-type"                           // "m7g.large"
	InstanceCategory                 Key = "karpenter.k8s.aws/instance-category"                        // "m"
	InstanceFamily                   Key = "karpenter.k8s.aws/instance-family"                          // "m7g"
	InstanceSize                     Key = "karpenter.k8s.aws/instance-size"                            // "large"
	InstanceHypervisor               Key = "karpenter.k8s.aws/instance-hypervisor"                      // "nitro"
	InstanceCPUManufacturer          Key = "karpenter.k8s.aws/instance-cpu-manufacturer"                // "aws"; 0.36 on
	InstanceGPUName                  Key = "karpenter.k8s.aws/instance-gpu-name"                        // "a10g"
	InstanceGPUManufacturer          Key = "karpenter.k8s.aws/instance-gpu-manufacturer"                // "nvidia"
	InstanceAcceleratorName          Key = "karpenter.k8s.aws/instance-accelerator-name"                // "inferentia"; 0.27.3 on
	InstanceAcceleratorManufacturer  Key = "karpenter.k8s.aws/instance-accelerator-manufacturer"        // "aws"; 0.27.3 on
	InstanceEncryptionInTransit      Key = "karpenter.k8s.aws/instance-encryption-in-transit-supported" // "true"; 0.23 on
	InstanceCapabilityFlex           Key = "karpenter.k8s.aws/instance-capability-flex"                 // "false"; 1.7 on
	Region                           Key = "topology.kubernetes.io/region"                              // "eu-west-1"
	Zone                             Key = "topology.kubernetes.io/zone"                                // "eu-west-1a"
	ZoneID                           Key = "topology.k8s.aws/zone-id"                                   // "euw1-az1"; 0.37 on
	WindowsBuild                     Key = "node.kubernetes.io/windows-build"                           // "10.0.20348"; 0.29 on
	CapacityReservationID            Key = "karpenter.k8s.aws/capacity-reservation-id"                  // 1.3 on
	CapacityReservationType          Key = "karpenter.k8s.aws/capacity-reservation-type"                // "capacity-block"; 1.6 on
	CapacityReservationInterruptible Key = "karpenter.k8s.aws/capacity-reservation-interruptible"       // "false"; 1.10 on
	PlacementGroupID                 Key = "karpenter.k8s.aws/placement-group-id"                       // 1.11 on
)

// Well-known labels with numeric values.
const (
	InstanceGeneration       NumericKey = "karpenter.k8s.aws/instance-generation"
	InstanceCPU              NumericKey = "karpenter.k8s.aws/instance-cpu"
	InstanceCPUClockSpeed    NumericKey = "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz" // 1.1 on
	InstanceMemory           NumericKey = "karpenter.k8s.aws/instance-memory"                        // MiB
	InstanceLocalNVMe        NumericKey = "karpenter.k8s.aws/instance-local-nvme"                    // GB
	InstanceNetworkBandwidth NumericKey = "karpenter.k8s.aws/instance-network-bandwidth"             // Mbit/s; 0.26 on
	InstanceEBSBandwidth     NumericKey = "karpenter.k8s.aws/instance-ebs-bandwidth"                 // Mbit/s; 0.37 on
	InstanceGPUCount         NumericKey = "karpenter.k8s.aws/instance-gpu-count"
	InstanceGPUMemory        NumericKey = "karpenter.k8s.aws/instance-gpu-memory"        // MiB
	InstanceAcceleratorCount NumericKey = "karpenter.k8s.aws/instance-accelerator-count" // 0.27.3 on
	InstancePods             NumericKey = "karpenter.k8s.aws/instance-pods"              // before 0.32
	PlacementGroupPartition  NumericKey = "karpenter.k8s.aws/placement-group-partition"  // 1.11 on
)
