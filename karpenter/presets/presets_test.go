package presets_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/karpenter/presets"
	"github.com/karpkit/karpkit/versions"
)

type example struct {
	preset presets.Preset
	// since is the first release that renders it without a warning, and missing
	// is what earlier ones name.
	since   versions.Version
	missing string
	// types matches every type that it launches.
	types      string
	has, lacks string
}

func examples(id presets.Identity) []example {
	al2023 := versions.Version{Minor: 35}
	return []example{
		{presets.GeneralPurpose("demo", id), al2023, "AL2023", `^[cmr]`, "m6i.large", "m7g.large"},
		{presets.SpotWithFallback("demo", id), al2023, "AL2023", `^[cmr]`, "c5.large", "c4.large"},
		{presets.Graviton("demo", id), al2023, "AL2023", `^[cmr]\dg`, "m6g.large", "m6i.large"},
		{presets.NVIDIAGPU("demo", id), versions.Version{Minor: 21}, "", `^(gr?|p)[4-9]`, "g5.xlarge", "g4ad.xlarge"},
		{presets.Neuron("demo", id), versions.Version{Major: 1}, "AL2023", `^(inf|trn)`, "trn1.2xlarge", "dl2q.24xlarge"},
		{presets.Windows("demo", id), versions.Version{Minor: 29}, "Windows", `^[cmr]`, "m5.large", "m6g.large"},
		{presets.SparkNVMe("demo", id), al2023, "AL2023", `^r\d\w*d`, "r6id.xlarge", "r6id.large"},
		{presets.SparkEBS("demo", id, resource.MustParse("500Gi")), al2023, "AL2023", `^[mr]`, "r6i.xlarge", "c6i.xlarge"},
	}
}

func newTarget(t *testing.T, release versions.Release) versions.Target {
	t.Helper()
	target, err := versions.NewTarget(release.Version.String(), release.MaxKubernetes.String())
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestEachRendersOrNamesWhatIsMissing(t *testing.T) {
	for _, e := range examples(presets.Identity{Role: "role", InstanceProfile: "profile"}) {
		for _, release := range versions.Releases() {
			findings, _ := presets.Config(e.preset).Validate(newTarget(t, release), karpenter.Strict(), karpenter.Ignore(karpkit.CodeReleaseDiscouraged))
			problems := findings.WithSeverity(karpkit.SeverityError)
			named := slices.ContainsFunc(problems, func(f karpkit.Finding) bool { return strings.Contains(f.Message, e.missing) })
			unexplained := slices.ContainsFunc(problems, func(f karpkit.Finding) bool {
				return f.Code != karpkit.CodeUnsupported && f.Code != karpkit.CodeImageLacksDrivers
			})
			if old := release.Version.Compare(e.since) < 0; named != old || unexplained || !old && len(problems) > 0 {
				t.Errorf("%s on %s: %v", e.preset.Pool.Name, release.Version, problems)
				break
			}
		}
	}
}

func TestEachLaunchesWhatItIsFor(t *testing.T) {
	for _, e := range examples(presets.Identity{Role: "role"}) {
		name := e.preset.Pool.Name
		types, err := presets.Config(e.preset).InstanceTypes(name, newTarget(t, versions.Latest()))
		if err != nil || !slices.Contains(types, e.has) || slices.Contains(types, e.lacks) {
			t.Errorf("%s should launch %s and not %s: %v, %v", name, e.has, e.lacks, types, err)
		}
		if strays := slices.DeleteFunc(types, regexp.MustCompile(e.types).MatchString); len(strays) > 0 {
			t.Errorf("%s launches %v", name, strays)
		}
	}
}

func TestAllCombine(t *testing.T) {
	for _, id := range []presets.Identity{{Role: "role"}, {InstanceProfile: "profile"}} {
		var all []presets.Preset
		for _, e := range examples(id) {
			all = append(all, e.preset, e.preset.WithName(e.preset.Pool.Name+"-2"))
		}
		result, err := presets.Config(all...).Render(newTarget(t, versions.Latest()), karpenter.Strict())
		if err != nil || len(result.Objects) != 2*len(all) {
			t.Errorf("%+v: %d objects, %v", id, len(result.Objects), err)
		}
	}
}

func TestBadArgumentsFailToRender(t *testing.T) {
	id := presets.Identity{Role: "role"}
	for name, preset := range map[string]presets.Preset{
		"no identity": presets.GeneralPurpose("demo", presets.Identity{}),
		"no cluster":  presets.GeneralPurpose("", id),
		"no size":     presets.SparkEBS("demo", id, resource.Quantity{}),
	} {
		if _, err := presets.Config(preset).Render(newTarget(t, versions.Latest())); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestConfigCopies(t *testing.T) {
	preset := presets.Graviton("demo", presets.Identity{Role: "role"})
	presets.Config(preset).Pools[0].Taints[0].Key = "changed"
	if preset.Pool.Taints[0].Key == "changed" {
		t.Error("the config shares memory with the preset")
	}
}
