package versions

import (
	"slices"

	"github.com/karpkit/karpkit/internal/release"
)

// Supports reports whether the target's release and API can express the
// feature. A feature gate may still have to be on for it to take effect.
func (t Target) Supports(feature Feature) bool {
	if !t.Serves(t.api) {
		return false
	}
	// The CRDs decide wherever they show the difference.
	switch feature {
	case FeatureRole:
		return t.field(release.Class, "spec.role").exists()
	case FeatureInstanceProfile:
		return t.field(release.Class, "spec.instanceProfile").exists()
	case FeatureLaunchTemplate:
		return t.field(release.Class, "spec.launchTemplate").exists()
	case FeatureAL2023:
		return t.field(release.Class, "spec.amiFamily").lists("AL2023")
	case FeatureUbuntu:
		return t.api != V1
	case FeatureWindows:
		return t.karpenter.AtLeast(0, 29, 0)
	case FeatureWindows2025:
		return t.field(release.Class, "spec.amiFamily").lists("Windows2025")
	case FeatureImageVersion:
		return t.field(release.Class, "spec.amiSelectorTerms[].alias").exists()
	case FeatureImageName:
		return t.karpenter.AtLeast(0, 26, 0)
	case FeatureSSMParameter:
		return t.field(release.Class, "spec.amiSelectorTerms[].ssmParameter").exists()
	case FeatureSecurityGroupName:
		return t.field(release.Class, "spec.securityGroupSelectorTerms[].name").exists()
	case FeatureCapacityReservations:
		return t.field(release.Class, "spec.capacityReservationSelectorTerms").exists()
	case FeatureReservationMatchCriteria:
		return t.field(release.Class, "spec.capacityReservationSelectorTerms[].instanceMatchCriteria").exists()
	case FeaturePlacementGroup:
		return t.field(release.Class, "spec.placementGroupSelector").exists()
	case FeatureRootVolume:
		return t.field(release.Class, "spec.blockDeviceMappings[].rootVolume").exists()
	case FeatureVolumeInitializationRate:
		return t.field(release.Class, "spec.blockDeviceMappings[].ebs.volumeInitializationRate").exists()
	case FeatureInstanceStorePolicy:
		return t.field(release.Class, "spec.instanceStorePolicy").exists()
	case FeatureDetailedMonitoring:
		return t.field(release.Class, "spec.detailedMonitoring").exists()
	case FeatureNestedVirtualization:
		return t.field(release.Class, "spec.cpuOptions.nestedVirtualization").exists()
	case FeatureEnclaves:
		return t.field(release.Class, "spec.enclaveOptions").exists()
	case FeaturePublicIP:
		return t.field(release.Class, "spec.associatePublicIPAddress").exists()
	case FeatureIPPrefixCount:
		return t.field(release.Class, "spec.ipPrefixCount").exists()
	case FeatureNetworkInterfaces:
		return t.field(release.Class, "spec.networkInterfaces").exists()
	case FeatureConnectionTracking:
		return t.field(release.Class, "spec.connectionTracking").exists()
	case FeatureContainerRuntime:
		return t.field(release.Pool, "spec.kubeletConfiguration.containerRuntime").exists()
	case FeatureImageGC:
		return t.api != Alpha || t.field(release.Pool, "spec.kubeletConfiguration.imageGCHighThresholdPercent").exists()
	case FeatureCPUCFSQuota:
		return t.api != Alpha || t.field(release.Pool, "spec.kubeletConfiguration.cpuCFSQuota").exists()
	case FeatureKubeletExtra:
		return t.field(release.Class, "spec.kubelet{}").exists()
	case FeatureMinValues:
		return t.field(release.Pool, "spec.template.spec.requirements[].minValues").exists()
	case FeatureInclusiveOperators:
		return t.field(release.Pool, "spec.template.spec.requirements[].operator").lists("Gte")
	case FeatureReplicas:
		return t.field(release.Pool, "spec.replicas").exists()
	case FeatureNodeLimit:
		return t.karpenter.AtLeast(1, 11, 0)
	case FeatureConsolidationDelay:
		return t.api == V1
	case FeatureBalancedConsolidation:
		return t.field(release.Pool, "spec.disruption.consolidationPolicy").lists("Balanced")
	case FeatureTerminationGracePeriod:
		return t.field(release.Pool, "spec.template.spec.terminationGracePeriod").exists()
	case FeatureBudgets:
		return t.field(release.Pool, "spec.disruption.budgets").exists()
	case FeatureBudgetReasons:
		return t.field(release.Pool, "spec.disruption.budgets[].reasons").exists()
	case FeatureUnhealthyBudgets:
		return t.field(release.Pool, "spec.disruption.budgets[].reasons[]").lists("Unhealthy")
	default:
		return false
	}
}

type field struct{ schema *release.Schema }

func (t Target) field(role release.Role, path string) field {
	return field{release.Version(t.karpenter).Schema(release.Type{API: release.API(t.api), Role: role}).Lookup(path)}
}

func (f field) exists() bool { return f.schema != nil }

func (f field) lists(value string) bool { return f.exists() && slices.Contains(f.schema.Enum, value) }
