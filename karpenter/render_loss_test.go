package karpenter_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
)

// specGap is a setting that one release lacks and its neighbour has.
type specGap struct {
	lacks, has, at string
	with           karpenter.Config
}

// check returns the render that allows loss.
func (g specGap) check(t *testing.T) *karpenter.Result {
	t.Helper()
	if _, err := g.with.Render(specTarget(t, g.has)); err != nil {
		t.Errorf("on %s: %v", g.has, err)
	}
	// Not even ignoring its code lets it through.
	result, _ := g.with.Render(specTarget(t, g.lacks), karpenter.Ignore(karpkit.CodeUnsupported))
	specFindings(t, result.Findings, "error unsupported "+g.at)
	for _, f := range result.Findings.WithSeverity(karpkit.SeverityError) {
		if !strings.Contains(f.Message, g.has) {
			t.Errorf("%s is not named: %s", g.has, f)
		}
	}
	result, _ = g.with.Render(specTarget(t, g.lacks), karpenter.AllowLoss())
	return result
}

func TestWhatAReleaseLacksIsDroppedOnlyOnRequest(t *testing.T) {
	class, pool := specClass().WithFamily(nodeclass.AL2), specPool()
	onClass := func(c nodeclass.Spec) karpenter.Config { return specConfig(c, pool) }
	onPool := func(p nodepool.Spec) karpenter.Config { return specConfig(class, p) }
	plain, kubelet := onPool(pool), nodeclass.Kubelet{}.WithMaxPods(50)
	al2023, pace := class.WithFamily(nodeclass.AL2023), nodepool.MaxNodes(5)
	volume := nodeclass.NewVolume("/dev/xvda", resource.MustParse("50Gi")).WithSnapshot("snap-0a")
	second := nodeclass.NewVolume("/dev/xvdb", resource.MustParse("20Gi"))
	for _, c := range []struct {
		specGap
		without karpenter.Config
	}{
		{specGap{"0.22.1", "0.23.0", "class DetailedMonitoring", onClass(class.WithDetailedMonitoring(true))}, plain},
		{specGap{"0.23.0", "0.24.0", "class Kubelet.CPUCFSQuota", onClass(class.WithKubelet(kubelet.WithCPUCFSQuota(false)))}, onClass(class.WithKubelet(kubelet))},
		{specGap{"0.31.5", "0.32.0", "class Volumes[1].Root", onClass(class.WithVolumes(volume, second.WithRoot(true)))}, onClass(class.WithVolumes(volume, second))},
		{specGap{"0.33.0", "0.21.0", "pool Kubelet.ContainerRuntime", onPool(pool.WithKubelet(kubelet.WithContainerRuntime(nodeclass.Dockerd)))}, onPool(pool.WithKubelet(kubelet))},
		{specGap{"0.33.12", "0.34.0", "pool Budgets", onPool(pool.WithBudgets(pace))}, plain},
		{specGap{"0.33.12", "0.34.0", "class InstanceStorePolicy", onClass(class.WithInstanceStorePolicy(nodeclass.RAID0))}, plain},
		{specGap{"0.34.13", "0.35.0", "class PublicIP", onClass(class.WithPublicIP(false))}, plain},
		{
			specGap{"0.34.13", "0.35.0", "pool Requirements[0].MinValues", onPool(pool.WithRequirements(nodepool.InstanceFamily.Exists().WithMinValues(2)))},
			onPool(pool.WithRequirements(nodepool.InstanceFamily.Exists())),
		},
		{specGap{"0.37.8", "1.0.0", "pool TerminationGracePeriod", onPool(pool.WithTerminationGracePeriod(time.Hour))}, plain},
		{specGap{"1.0.14 v1beta1", "1.0.0", "pool TerminationGracePeriod", onPool(pool.WithTerminationGracePeriod(time.Hour))}, plain},
		{
			specGap{"0.37.8", "1.0.0", "pool ConsolidateAfter", onPool(pool.WithConsolidation(nodepool.WhenEmptyOrUnderutilized, time.Minute))},
			onPool(pool.WithConsolidation(nodepool.WhenEmptyOrUnderutilized, 0)),
		},
		{specGap{"0.37.8", "1.0.0", "pool Budgets[0].Reasons", onPool(pool.WithBudgets(pace.For(nodepool.Empty)))}, onPool(pool.WithBudgets(pace))},
		{specGap{"1.4.0", "1.5.0", "class Volumes[0].InitializationRate", onClass(class.WithVolumes(volume.WithInitializationRate(100)))}, onClass(class.WithVolumes(volume))},
		{specGap{"1.7.0", "1.8.0", "pool Replicas", onPool(pool.WithReplicas(1))}, plain},
		{specGap{"1.7.0", "1.8.0", "class IPPrefixCount", onClass(class.WithIPPrefixCount(1))}, plain},
		{specGap{"1.10.0", "1.11.0", "class NetworkInterfaces", onClass(class.WithNetworkInterfaces(nodeclass.NetworkInterface{Type: nodeclass.InterfaceENA}))}, plain},
		{specGap{"1.12.0", "1.13.0", "class ConnectionTracking", onClass(class.WithTCPTimeout(time.Hour))}, plain},
		{specGap{"1.12.0", "1.13.0", "class NestedVirtualization", onClass(class.WithNestedVirtualization(true))}, plain},
		{specGap{"1.13.0", "1.14.0", "pool ConsolidationPolicy", onPool(pool.WithConsolidation(nodepool.Balanced, 0))}, onPool(pool.WithConsolidation("", 0))},
		{specGap{"1.14.1", "1.15.0", "class Enclaves", onClass(class.WithEnclaves(true))}, plain},
		{specGap{"1.14.1", "1.15.0", "pool Budgets[0].Reasons", onPool(pool.WithBudgets(nodepool.MaxNodes(0).For(nodepool.Unhealthy), pace))}, onPool(pool.WithBudgets(pace))},
		{
			specGap{"1.14.1", "1.15.0", "class Kubelet.Extra", onClass(al2023.WithKubelet(kubelet.WithExtra("registryPullQPS", json.RawMessage("20"))))},
			onClass(al2023.WithKubelet(kubelet)),
		},
	} {
		t.Run(c.at+"/"+c.lacks, func(t *testing.T) {
			lossy := c.check(t)
			want, err := c.without.Render(specTarget(t, c.lacks))
			if err != nil {
				t.Fatal(err)
			}
			specFindings(t, lossy.Findings, "warning dropped "+c.at)
			if diff := cmp.Diff(want.Objects, lossy.Objects); diff != "" {
				t.Errorf("more or less than the setting was dropped (-want +got):\n%s", diff)
			}
		})
	}
}

func TestLossNeverLoosensSelectorsImagesOrIdentity(t *testing.T) {
	class, tags := specClass(), map[string]string{"team": "data"}
	type image = nodeclass.ImageTerm
	gap := func(lacks, has, path string, class nodeclass.Spec) specGap {
		return specGap{lacks, has, "class " + path, specWithClass(class)}
	}
	for _, g := range []specGap{
		gap("0.31.5", "0.32.0", "Role", class.WithInstanceProfile("")),
		gap("0.32.1", "0.32.2", "InstanceProfile", class.WithRole("")),
		gap("0.33.0", "0.21.0", "LaunchTemplate", nodeclass.New("class").WithLaunchTemplate("nodes").WithSubnets(class.Subnets...)),
		gap("0.28.1", "0.29.0", "Family", class.WithFamily(nodeclass.Windows2022)),
		gap("0.34.13", "0.35.0", "Family", class.WithFamily(nodeclass.AL2023).WithPodStorage(resource.MustParse("50Gi")).WithScript("true")),
		gap("1.8.8", "1.9.0", "Family", class.WithFamily(nodeclass.Windows2025)),
		gap("1.1.0", "0.21.0", "Family", class.WithFamily(nodeclass.Ubuntu)),
		gap("0.37.8", "1.0.0", "ImageVersion", class.WithImageVersion("v1.39.0")),
		gap("0.25.0", "0.26.0", "ImageTerms[0]", class.WithImageTerms(image{Name: "nodes-*"})),
		gap("0.25.0", "0.26.0", "ImageTerms[0]", class.WithImageTerms(image{Tags: tags, Owner: "self"})),
		gap("1.3.0", "1.4.0", "ImageTerms[1].SSMParameter", class.WithImageTerms(image{ID: "ami-0a"}, image{SSMParameter: "/images/nodes"})),
		gap("0.31.5", "0.32.0", "SecurityGroups[1].Name", class.WithSecurityGroups(nodeclass.SecurityGroupTerm{Tags: tags}, nodeclass.SecurityGroupTerm{Name: "nodes"})),
		gap("0.31.5", "0.32.0", "Subnets", class.WithSubnets(nodeclass.SubnetTerm{Tags: tags}, nodeclass.SubnetTerm{ID: "subnet-0a"})),
		gap("0.32.10", "0.33.0", "Subnets[0]", class.WithSubnets(nodeclass.SubnetTerm{Tags: map[string]string{"Name": "a,b"}})),
		gap("1.2.0", "1.3.0", "CapacityReservations", class.WithCapacityReservations(nodeclass.CapacityReservationTerm{ID: "cr-0a"})),
		gap("1.7.0", "1.8.0", "CapacityReservations[0].MatchCriteria",
			class.WithCapacityReservations(nodeclass.CapacityReservationTerm{Tags: tags, MatchCriteria: nodeclass.MatchTargeted})),
		gap("1.10.0", "1.11.0", "PlacementGroup", class.WithPlacementGroup(nodeclass.PlacementGroup{Name: "close"})),
	} {
		t.Run(g.at+"/"+g.lacks, func(t *testing.T) { specFindings(t, g.check(t).Findings, "error unsupported "+g.at) })
	}
}

func TestWhatAReleaseDoesAnywayIsNoLoss(t *testing.T) {
	off := specClass().WithDetailedMonitoring(false).WithEnclaves(false).WithNestedVirtualization(false).
		WithNetworkInterfaces([]nodeclass.NetworkInterface{}...)
	volumes := specClass().WithFamily(nodeclass.AL2).WithVolumes(nodeclass.NewVolume("/dev/xvda", resource.MustParse("50Gi")).WithRoot(true))
	none := specClass().WithImageTerms([]nodeclass.ImageTerm{}...).WithCapacityReservations([]nodeclass.CapacityReservationTerm{}...)
	unlimited := specPool()
	unlimited.Budgets = []nodepool.Budget{}
	runSpecCases(t, []specCase{
		{"switches off", specWithClass(off), "0.21.0", specValues{"0.spec.detailedMonitoring": "null"}, nil},
		{"the usual root volume", specWithClass(volumes), "0.31.5", specValues{"0.spec.blockDeviceMappings.0.rootVolume": "null"}, nil},
		{"no terms", specWithClass(none), "0.31.5, 0.37.8, 1.14.1", specValues{"0.spec.capacityReservationSelectorTerms": "null"}, nil},
		{"the default budget", specWithPool(specPool().WithBudgets(nodepool.MaxPercent(10))), "0.33.0", specValues{"1.spec.disruption": "null"}, nil},
		{"no bound on a drain", specWithPool(specPool().WithTerminationGracePeriod(nodepool.Never)), "0.37.8, 1.14.1",
			specValues{"1.spec.template.spec.terminationGracePeriod": "null"}, nil},
		{"containerd", specWithPool(specPool().WithKubelet(nodeclass.Kubelet{ContainerRuntime: nodeclass.Containerd})), "0.37.8, 1.14.1",
			specValues{"1.spec.template.spec.nodeClassRef.name": "'class'", "1.spec.template.spec.kubelet": "null"}, nil},
		{"no budgets, where an empty list is refused", specWithPool(unlimited), "0.34.0",
			specValues{"1.spec.disruption.budgets": "[{'nodes':'100%'}]"}, []string{"info rewritten pool Budgets"}},
	})
}

func TestFindingsAfterADroppedBudgetKeepTheirIndex(t *testing.T) {
	pool := specPool().WithBudgets(nodepool.MaxNodes(1).For(nodepool.Unhealthy), nodepool.Budget{Nodes: "many"})
	runSpecCases(t, []specCase{{"second", specWithPool(pool), "1.14.1", nil,
		[]string{"warning dropped pool Budgets[0].Reasons", "error invalid-value pool Budgets[1].Nodes"}}}, karpenter.AllowLoss())
}
