package wire

import (
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/nodeclass"
)

// Launch binds the launch settings that a class has in every API.
func Launch(c Cursor, class *nodeclass.Spec) {
	String(c.At("instanceProfile", "InstanceProfile"), &class.InstanceProfile)
	Objects(c.At("blockDeviceMappings", "Volumes"), &class.Volumes, volume)
	Group(c.At("metadataOptions", "Metadata"), func(c Cursor) {
		String(c.At("httpEndpoint", "Endpoint"), &class.Metadata.Endpoint)
		String(c.At("httpProtocolIPv6", "IPv6"), &class.Metadata.IPv6)
		Int(c.At("httpPutResponseHopLimit", "HopLimit"), &class.Metadata.HopLimit)
		String(c.At("httpTokens", "Tokens"), &class.Metadata.Tokens)
	})
	Bool(c.At("detailedMonitoring", "DetailedMonitoring"), &class.DetailedMonitoring)
	OptionalString(c.At("context", "Context"), &class.Context)
	StringMap(c.At("tags", "Tags"), &class.Tags)
	OptionalString(c.At("userData", "UserData"), &class.UserData)
}

// EC2NodeClass binds what beta and v1 have in common, but for the image.
func EC2NodeClass(c Cursor, class *nodeclass.Spec) {
	String(c.At("role", "Role"), &class.Role)
	Objects(c.At("subnetSelectorTerms", "Subnets"), &class.Subnets, func(c Cursor, t *nodeclass.SubnetTerm) {
		String(c.At("id", "ID"), &t.ID)
		StringMap(c.At("tags", "Tags"), &t.Tags)
	})
	Objects(c.At("securityGroupSelectorTerms", "SecurityGroups"), &class.SecurityGroups, func(c Cursor, t *nodeclass.SecurityGroupTerm) {
		String(c.At("id", "ID"), &t.ID)
		String(c.At("name", "Name"), &t.Name)
		StringMap(c.At("tags", "Tags"), &t.Tags)
	})
	String(c.At("instanceStorePolicy", "InstanceStorePolicy"), &class.InstanceStorePolicy)
	Bool(c.At("associatePublicIPAddress", "PublicIP"), &class.PublicIP)
	Launch(c, class)
}

// ImageTerms binds the terms that select images.
func ImageTerms(c Cursor, terms *[]nodeclass.ImageTerm) {
	Objects(c.At("amiSelectorTerms", "ImageTerms"), terms, func(c Cursor, t *nodeclass.ImageTerm) {
		String(c.At("id", "ID"), &t.ID)
		String(c.At("name", "Name"), &t.Name)
		String(c.At("owner", "Owner"), &t.Owner)
		StringMap(c.At("tags", "Tags"), &t.Tags)
		String(c.At("ssmParameter", "SSMParameter"), &t.SSMParameter)
	})
}

func volume(c Cursor, v *nodeclass.Volume) {
	String(c.At("deviceName", "Device"), &v.Device)
	Bool(c.At("rootVolume", "Root"), &v.Root)
	Object(c.At("ebs", ""), func(c Cursor) {
		Quantity(c.At("volumeSize", "Size"), &v.Size, spellSize)
		String(c.At("volumeType", "Type"), &v.Type)
		Int(c.At("iops", "IOPS"), &v.IOPS)
		Int(c.At("throughput", "Throughput"), &v.Throughput)
		Bool(c.At("encrypted", "Encrypted"), &v.Encrypted)
		OptionalString(c.At("kmsKeyID", "KMSKeyID"), &v.KMSKeyID)
		Bool(c.At("deleteOnTermination", "DeleteOnTermination"), &v.DeleteOnTermination)
		OptionalString(c.At("snapshotID", "SnapshotID"), &v.SnapshotID)
		Int(c.At("volumeInitializationRate", "InitializationRate"), &v.InitializationRate)
	})
}

// spellSize writes a size in a unit that every CRD takes, if it is whole in one.
func spellSize(q resource.Quantity) *tree.Node {
	const gi, ti, g, t = 1 << 30, 1 << 40, 1e9, 1e12
	bytes := q.Value()
	spell := func(unit int64, name string) *tree.Node {
		return tree.NewString(strconv.FormatInt(bytes/unit, 10) + name)
	}
	switch {
	case bytes <= 0:
	// The CRD's pattern has holes from 18Ti, which Gi does not.
	case bytes%ti == 0 && bytes < 18*ti, bytes == 58*ti:
		return spell(ti, "Ti")
	case bytes%gi == 0:
		return spell(gi, "Gi")
	case bytes%t == 0:
		return spell(t, "T")
	case bytes%g == 0:
		return spell(g, "G")
	}
	return tree.NewString(q.String())
}
