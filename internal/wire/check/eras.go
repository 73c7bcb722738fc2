package check

import (
	"strings"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
)

var apis = [...]release.API{release.Alpha, release.Beta, release.V1}

const (
	template = "spec.template.spec."
	// inClass marks the place of a pool's setting that has moved to the class.
	inClass = "class:"
)

// renames gives a setting's place in each of apis, or "" where it has none.
var renames = [...]struct {
	role   release.Role
	places [len(apis)]string
	// under restricts a common name to one parent.
	under string
}{
	{role: release.Pool, places: [...]string{"spec.providerRef", template + "nodeClassRef", template + "nodeClassRef"}},
	{role: release.Pool, places: [...]string{"", template + "nodeClassRef.apiVersion", template + "nodeClassRef.group"}, under: "nodeClassRef"},
	{role: release.Pool, places: [...]string{"spec.kubeletConfiguration", template + "kubelet", inClass + "spec.kubelet"}},
	{role: release.Pool, places: [...]string{"spec.ttlSecondsUntilExpired", "spec.disruption.expireAfter", template + "expireAfter"}},
	{role: release.Pool, places: [...]string{"spec.ttlSecondsAfterEmpty", "spec.disruption.consolidateAfter", "spec.disruption.consolidateAfter"}},
	{role: release.Pool, places: [...]string{"spec.consolidation", "spec.disruption.consolidationPolicy", "spec.disruption.consolidationPolicy"}},
	{role: release.Class, places: [...]string{"spec.subnetSelector", "spec.subnetSelectorTerms", "spec.subnetSelectorTerms"}},
	{role: release.Class, places: [...]string{"spec.securityGroupSelector", "spec.securityGroupSelectorTerms", "spec.securityGroupSelectorTerms"}},
	{role: release.Class, places: [...]string{"spec.amiSelector", "spec.amiSelectorTerms", "spec.amiSelectorTerms"}},
}

// renamed recognises a field that another era names or places differently.
func (c *checker) renamed(n *tree.Node, path string) diagnosis {
	for _, r := range renames {
		if r.role != c.t.Role || r.under != "" && r.under != n.Parent.Key {
			continue
		}
		var own string
		for i, api := range apis {
			if api == c.t.API {
				own = r.places[i]
			}
		}
		for i, place := range r.places {
			sameName := strings.HasSuffix(place, "."+n.Key) && !strings.HasSuffix(own, "."+n.Key)
			if own == "" || place == own || place != path && !sameName {
				continue
			}
			if rest, moved := strings.CutPrefix(own, inClass); moved {
				own = rest + " of the EC2NodeClass"
			} else {
				c.meant(n, c.root, own)
			}
			fix := "write it as " + own
			if strings.HasSuffix(own, "nodeClassRef.group") {
				fix += ", without the version"
			}
			return diagnosis{"is from " + string(apis[i]) + "; " + string(c.t.API) + " has it as " + own, fix}
		}
	}
	return diagnosis{}
}

// knownSlip recognises mistakes that the schemas alone would explain badly.
func (c *checker) knownSlip(n *tree.Node, path string) diagnosis {
	switch parent := c.pathOf(n.Parent); {
	case parent == "spec.limits" && c.t.API == release.Alpha && n.Kind != tree.Map:
		return diagnosis{"is misplaced", "move it to spec.limits.resources"}
	case parent == "spec.provider" && templateOnly(n.Key):
		return diagnosis{"is not taken in an inline provider", "move the block to an AWSNodeTemplate, and name that in providerRef"}
	case n.Key == "provider" && c.t.Role == release.Pool && c.t.API != release.Alpha:
		c.meant(n, c.root, template+"nodeClassRef")
		return diagnosis{"is from alpha, and is gone", "move its settings to an EC2NodeClass, and name that in " + template + "nodeClassRef"}
	case n.Key == "launchTemplate" && c.t.Role == release.Class && c.t.API != release.Alpha:
		return diagnosis{"is from alpha, and is gone: Karpenter writes its own launch templates",
			"put the template's image, user data, volumes, security groups and instance profile in the class"}
	case n.Key == "operator" && strings.HasSuffix(parent, "aints[]"):
		return diagnosis{"belongs to a pod's toleration, not to a taint", "remove it"}
	case n.Key == "containerRuntime" && c.t.API != release.Alpha:
		return diagnosis{"is from alpha, and is gone: nodes always run containerd", "remove it"}
	case n.Key == "kubeletConfiguration" && c.t == release.Type{API: release.V1, Role: release.Class}:
		return diagnosis{"is from alpha; v1 has it as spec.kubelet", "rename it to kubelet"}
	case path == "spec.subnetSelectorTerms[].name":
		return diagnosis{"is unknown: a subnet's name is only a tag", "select by the tag Name, under tags"}
	case strings.HasSuffix(parent, "SelectorTerms[]") && strings.Contains(n.Key, "-"):
		return diagnosis{"is unknown", "if it is a tag, put it under tags; an ID goes in id"}
	default:
		return diagnosis{}
	}
}

// replacement returns what to write for an enum value of another release, or "".
func replacement(value string) string {
	switch value {
	case "WhenUnderutilized":
		return "use WhenEmptyOrUnderutilized, with consolidateAfter: 0s"
	case "WhenEmptyOrUnderutilized":
		return "use WhenUnderutilized, without consolidateAfter"
	case "Gte":
		return "use Gt with the number one lower"
	case "Lte":
		return "use Lt with the number one higher"
	case "Ubuntu":
		return "use AL2, select the Ubuntu image in amiSelectorTerms, and map /dev/sda1 as the root volume"
	default:
		return ""
	}
}
