package specgen

import (
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/internal/ami"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/versions"
)

func (g generator) class(name string) nodeclass.Spec {
	class := nodeclass.Spec{
		Name: name, ObjectLabels: g.labels(), ObjectAnnotations: g.notes(),
		Tags: g.labels(), Context: maybe(g, 8, "context-1"),
	}
	if g.target.Supports(versions.FeatureDetailedMonitoring) {
		class.DetailedMonitoring = maybe(g, 3, true, false)
	}
	g.selectors(&class)
	if g.uses(versions.FeatureLaunchTemplate, 10) {
		class.LaunchTemplate, class.SecurityGroups = "nodes", nil
		return class
	}
	g.image(&class)
	g.identity(&class)
	g.userData(&class)
	g.storage(&class)
	g.instance(&class)
	g.network(&class)
	if g.oneIn(3) {
		class.Kubelet = g.kubelet(class.Family)
	}
	return class
}

func (g generator) image(class *nodeclass.Spec) {
	families := []nodeclass.Family{nodeclass.AL2, nodeclass.AL2, nodeclass.Bottlerocket, nodeclass.Bottlerocket, nodeclass.Custom}
	add := func(feature versions.Feature, more ...nodeclass.Family) {
		if g.target.Supports(feature) {
			families = append(families, more...)
		}
	}
	add(versions.FeatureAL2023, nodeclass.AL2023, nodeclass.AL2023, nodeclass.AL2023)
	add(versions.FeatureUbuntu, nodeclass.Ubuntu)
	add(versions.FeatureWindows, nodeclass.Windows2019, nodeclass.Windows2022)
	add(versions.FeatureWindows2025, nodeclass.Windows2025)
	class.Family = pick(g, families...)
	custom := class.Family == nodeclass.Custom
	switch {
	case custom && g.uses(versions.FeatureImageVersion, 3):
		class.ImageFamily = nodeclass.AL2023
	case custom || g.oneIn(3):
		class.ImageTerms = g.imageTerms()
	}
	// Beside terms, a pin is an alternative on any release.
	if (class.ImageTerms != nil || g.target.Supports(versions.FeatureImageVersion)) && !custom && !ami.IsWindows(class.Family) && g.oneIn(3) {
		if class.ImageVersion = "v20240807"; class.Family == nodeclass.Bottlerocket {
			class.ImageVersion = "v1.39.0"
		}
	}
}

func (g generator) imageTerms() []nodeclass.ImageTerm {
	switch {
	case g.uses(versions.FeatureSSMParameter, 4):
		return []nodeclass.ImageTerm{{SSMParameter: "/images/nodes"}}
	case g.uses(versions.FeatureImageName, 3):
		return []nodeclass.ImageTerm{{Name: "nodes-*", Owner: pick(g, "", "self", "111122223333")}}
	case g.oneIn(2):
		return []nodeclass.ImageTerm{{Tags: map[string]string{"stage": pick(g, "live", "*")}}}
	default:
		return some(g, nodeclass.ImageTerm{ID: "ami-0123456789abcdef0"}, nodeclass.ImageTerm{ID: "ami-0fedcba9876543210"})
	}
}

func (g generator) identity(class *nodeclass.Spec) {
	switch {
	case g.oneIn(3):
		class.Role, class.InstanceProfile = "node-role", "node-profile"
	case g.alpha() || g.uses(versions.FeatureInstanceProfile, 3):
		class.InstanceProfile = "node-profile"
	default:
		class.Role = "node-role"
	}
}

func (g generator) selectors(class *nodeclass.Spec) {
	*class = class.WithDiscovery("demo")
	switch g.IntN(4) {
	case 0:
		class.Subnets = some(g, nodeclass.SubnetTerm{ID: "subnet-0123456789abcdef0"}, nodeclass.SubnetTerm{ID: "subnet-0fedcba9876543210"})
		class.SecurityGroups = some(g, nodeclass.SecurityGroupTerm{ID: "sg-0123456789abcdef0"}, nodeclass.SecurityGroupTerm{ID: "sg-0fedcba9876543210"})
	case 1:
		class.Subnets = nil
		for _, name := range some(g, "private-a", "private-b", "inner-*") {
			class.Subnets = append(class.Subnets, nodeclass.SubnetTerm{Tags: map[string]string{"Name": name, "tier": "1"}})
		}
	}
	if g.uses(versions.FeatureSecurityGroupName, 4) {
		class.SecurityGroups = append(class.SecurityGroups, nodeclass.SecurityGroupTerm{Name: "nodes"})
	}
	if g.uses(versions.FeatureCapacityReservations, 5) {
		term := nodeclass.CapacityReservationTerm{OwnerID: pick(g, "", "111122223333"), Tags: map[string]string{"team": "data"}}
		if g.uses(versions.FeatureReservationMatchCriteria, 2) {
			term.MatchCriteria = pick(g, nodeclass.MatchOpen, nodeclass.MatchTargeted)
		}
		class.CapacityReservations = some(g, term, nodeclass.CapacityReservationTerm{ID: "cr-0123456789abcdef0"})
	}
	if g.uses(versions.FeaturePlacementGroup, 5) {
		class.PlacementGroup = new(pick(g, nodeclass.PlacementGroup{Name: "close"}, nodeclass.PlacementGroup{ID: "pg-0123456789abcdef0"}))
	}
}

const mimeScript = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\n" +
	"Content-Type: text/x-shellscript; charset=\"us-ascii\"\n\n#!/bin/bash\necho mime\n\n--B--\n"

func (g generator) userData(class *nodeclass.Spec) {
	switch family := class.Family; {
	case family == nodeclass.Bottlerocket:
		class.UserData = maybe(g, 2, "[settings.kubernetes]\nkube-api-qps = 30\n")
		return
	case family == nodeclass.Custom:
		class.UserData = new("#!/bin/bash\n/opt/join --register-with-taints=karpenter.sh/unregistered:NoExecute\n")
	case ami.IsWindows(family) && g.target.Karpenter().Before(0, 30, 0):
		return
	case ami.IsWindows(family):
		class.UserData = maybe(g, 2, "Write-Host 'hello'\r\n")
	case family == nodeclass.AL2023 && g.oneIn(3):
		class.UserData = new("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    config:\n      registryPullQPS: 10\n")
	default:
		class.UserData = maybe(g, 2, mimeScript, "#!/bin/bash\necho \"$HOME\"  \n\n")
	}
	if g.oneIn(4) {
		class.Scripts = some(g, "echo one", "echo 'twö'\n")
	}
}

func (g generator) storage(class *nodeclass.Spec) {
	if g.uses(versions.FeatureInstanceStorePolicy, 5) {
		class.InstanceStorePolicy = nodeclass.RAID0
	}
	size := func() resource.Quantity {
		return resource.MustParse(pick(g, "100Gi", "150G", "1Ti", "2T", "81920Mi", "0.5Ti"))
	}
	device := ami.PodDevice(class.Family)
	if device != "" && g.oneIn(4) {
		class.PodStorage = new(size())
	}
	if !g.oneIn(3) {
		return
	}
	if class.Family == nodeclass.Bottlerocket {
		class.Volumes = append(class.Volumes, nodeclass.NewVolume("/dev/xvda", resource.MustParse("4Gi")))
	} else if device == "" {
		device = "/dev/xvda"
	}
	v := nodeclass.NewVolume(device, size())
	switch g.IntN(5) {
	case 0:
		v = v.WithIOPS(4000).WithThroughput(250)
	case 1:
		v = v.WithType(pick(g, nodeclass.IO1, nodeclass.IO2)).WithIOPS(3000).WithKMSKey("alias/nodes")
	case 2:
		v = v.WithType(pick(g, nodeclass.GP2, ""))
		v.Encrypted = maybe(g, 2, false)
	case 3:
		if v = v.WithSnapshot("snap-0123456789abcdef0"); g.uses(versions.FeatureVolumeInitializationRate, 2) {
			v = v.WithInitializationRate(200)
		}
	}
	if v.DeleteOnTermination = maybe(g, 2, true, false); g.uses(versions.FeatureRootVolume, 3) {
		v = v.WithRoot(true)
	}
	class.Volumes = append(class.Volumes, v)
}

func (g generator) instance(class *nodeclass.Spec) {
	if g.oneIn(2) {
		class.Metadata = nodeclass.MetadataOptions{
			Endpoint: pick(g, "", nodeclass.Enabled), IPv6: pick(g, "", nodeclass.Enabled, nodeclass.Disabled),
			HopLimit: maybe[int64](g, 2, 1, 2, 64), Tokens: pick(g, "", nodeclass.TokensRequired, nodeclass.TokensOptional),
		}
	}
	if g.uses(versions.FeatureNestedVirtualization, 6) {
		class.NestedVirtualization = pick(g, nodeclass.Enabled, nodeclass.Disabled)
	}
	if g.uses(versions.FeatureEnclaves, 5) {
		class.Enclaves = new(g.oneIn(2))
	}
}

func (g generator) network(class *nodeclass.Spec) {
	if g.uses(versions.FeatureIPPrefixCount, 5) {
		class.IPPrefixCount = new(g.Int32N(3))
	}
	if g.uses(versions.FeatureNetworkInterfaces, 6) {
		class.NetworkInterfaces = []nodeclass.NetworkInterface{{Type: nodeclass.InterfaceENA}, {Card: g.Int32N(2), Device: 1, Type: nodeclass.InterfaceEFAOnly}}
	} else if g.uses(versions.FeaturePublicIP, 4) {
		class.PublicIP = new(g.oneIn(2))
	}
	if g.uses(versions.FeatureConnectionTracking, 4) {
		class.ConnectionTracking = nodeclass.ConnectionTracking{
			TCPEstablished: maybe(g, 2, time.Hour), UDPStream: maybe(g, 2, 2*time.Minute), UDP: maybe(g, 2, 45*time.Second),
		}
	}
}

func (g generator) kubelet(family nodeclass.Family) *nodeclass.Kubelet {
	k := nodeclass.Kubelet{MaxPods: maybe[int32](g, 2, 58, 110)}
	if family != nodeclass.Bottlerocket {
		k.PodsPerCore = maybe[int32](g, 4, 8)
	}
	if g.oneIn(4) {
		k = k.WithClusterDNS("10.100.0.10")
	}
	if g.oneIn(3) {
		k = k.WithKubeReserved(nodeclass.CPU, "200m").WithKubeReserved(nodeclass.Memory, pick(g, "1Gi", "1024Mi"))
	}
	if g.oneIn(3) {
		k = k.WithSystemReserved(nodeclass.EphemeralStorage, "1Gi").WithSystemReserved(nodeclass.PID, "1000")
	}
	if g.oneIn(3) {
		k = k.WithEvictionHard(nodeclass.MemoryAvailable, pick(g, "5%", "200Mi"))
	}
	if g.oneIn(4) {
		k = k.WithEvictionSoft(nodeclass.NodeFSAvailable, "15%", 90*time.Second).WithEvictionMaxPodGracePeriod(time.Minute)
	}
	if g.uses(versions.FeatureImageGC, 4) {
		k = k.WithImageGC(85, 70)
	}
	if g.uses(versions.FeatureCPUCFSQuota, 4) {
		k = k.WithCPUCFSQuota(g.oneIn(2))
	}
	if g.uses(versions.FeatureContainerRuntime, 4) {
		if k.ContainerRuntime = nodeclass.Containerd; family == nodeclass.AL2 && g.oneIn(2) {
			k.ContainerRuntime = nodeclass.Dockerd
		}
	}
	if family == nodeclass.AL2023 && g.uses(versions.FeatureKubeletExtra, 2) {
		k = k.WithExtra("registryPullQPS", json.RawMessage("20"))
	}
	return &k
}
