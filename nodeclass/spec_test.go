package nodeclass_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/nodeclass"
)

func TestBuildersSetTheirFields(t *testing.T) {
	type spec = nodeclass.Spec
	var s spec
	size, ab := resource.MustParse("50Gi"), map[string]string{"a": "b"}
	discovery := map[string]string{"karpenter.sh/discovery": "demo"}
	twice := spec{Family: nodeclass.AL2, ImageFamily: nodeclass.AL2}
	for name, c := range map[string]struct{ got, want spec }{
		"identity": {nodeclass.New("a").WithName("b").WithRole("c").WithInstanceProfile("d"), spec{Name: "b", Role: "c", InstanceProfile: "d"}},
		"discovery replaces terms": {
			s.WithSubnets(nodeclass.SubnetTerm{ID: "subnet-0a"}).WithDiscovery("demo"),
			spec{Subnets: []nodeclass.SubnetTerm{{Tags: discovery}}, SecurityGroups: []nodeclass.SecurityGroupTerm{{Tags: discovery}}},
		},
		"images": {
			s.WithImageVersion("v1").WithImageIDs("a").WithImageIDs("b", "c"),
			spec{ImageVersion: "v1", ImageTerms: []nodeclass.ImageTerm{{ID: "b"}, {ID: "c"}}},
		},
		"a family named twice changes in both places": {twice.WithFamily(nodeclass.AL2023), spec{Family: "AL2023", ImageFamily: "AL2023"}},
		"Custom keeps the image":                      {twice.WithFamily(nodeclass.Custom), spec{Family: "Custom", ImageFamily: "AL2"}},
		"scripts add up, and outlast user data": {
			s.WithScript("a").WithUserData("b").WithScript("c").WithUserData(""), spec{UserData: new(""), Scripts: []string{"a", "c"}},
		},
		"maps": {
			s.WithTag("a", "x").WithTag("a", "b").WithObjectLabel("a", "b").WithObjectAnnotation("c", "d").WithoutObjectAnnotation("c"),
			spec{Tags: ab, ObjectLabels: ab},
		},
		"removing the last key unsets": {spec{Tags: ab, ObjectLabels: ab}.WithoutTag("a").WithoutObjectLabel("a"), s},
		"off is not unset": {
			s.WithPublicIP(false).WithDetailedMonitoring(false).WithEnclaves(false).WithNestedVirtualization(false).WithIPPrefixCount(0),
			spec{PublicIP: new(false), DetailedMonitoring: new(false), Enclaves: new(false), NestedVirtualization: "disabled", IPPrefixCount: new(int32)},
		},
		"a hop limit keeps the other options": {
			s.WithMetadata(nodeclass.MetadataOptions{Tokens: nodeclass.TokensOptional}).WithHopLimit(2),
			spec{Metadata: nodeclass.MetadataOptions{Tokens: "optional", HopLimit: new(int64(2))}},
		},
		"timeouts": {
			s.WithTCPTimeout(time.Hour).WithUDPStreamTimeout(time.Minute).WithUDPTimeout(time.Second),
			spec{ConnectionTracking: nodeclass.ConnectionTracking{TCPEstablished: new(time.Hour), UDPStream: new(time.Minute), UDP: new(time.Second)}},
		},
		"a key turns encryption on": {
			s.WithVolumes(nodeclass.NewVolume("/dev/xvda", size).WithEncryption(false).WithKMSKey("key").WithIOPS(1).WithThroughput(2)),
			spec{Volumes: []nodeclass.Volume{{
				Device: "/dev/xvda", Size: &size, Type: "gp3", Encrypted: new(true), KMSKeyID: new("key"), IOPS: new(int64(1)), Throughput: new(int64(2)),
			}}},
		},
		"kubelet": {
			s.WithKubelet(nodeclass.Kubelet{}.WithMaxPods(1).WithPodsPerCore(2).WithImageGC(85, 70).WithKubeReserved(nodeclass.Memory, "1024Mi").
				WithEvictionSoft(nodeclass.MemoryAvailable, "5%", 90*time.Second).WithExtra("a", json.RawMessage("1"))),
			spec{Kubelet: &nodeclass.Kubelet{
				MaxPods: new(int32(1)), PodsPerCore: new(int32(2)), ImageGCHighThresholdPercent: new(int32(85)), ImageGCLowThresholdPercent: new(int32(70)),
				KubeReserved:            map[nodeclass.Resource]string{"memory": "1024Mi"},
				EvictionSoft:            map[nodeclass.Signal]string{"memory.available": "5%"},
				EvictionSoftGracePeriod: map[nodeclass.Signal]string{"memory.available": "1m30s"},
				Extra:                   map[string]json.RawMessage{"a": json.RawMessage("1")},
			}},
		},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestDiscoveryTermsAreIndependent(t *testing.T) {
	class := nodeclass.New("default").WithDiscovery("demo")
	class.Subnets[0].Tags["tier"] = "private"
	if tags := class.SecurityGroups[0].Tags; len(tags) != 1 {
		t.Errorf("a subnet tag reached the security groups: %v", tags)
	}
}
