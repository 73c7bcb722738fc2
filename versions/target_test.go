package versions_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/karpkit/karpkit/versions"
)

func targetOf(t *testing.T, karpenter, kubernetes string) versions.Target {
	t.Helper()
	target, err := versions.NewTarget(karpenter, kubernetes)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"v0.34.0": "0.34.0", "1.5": "1.5.0", "1.5.0-rc.1": "1.5.0", "v1.29.3-eks-adc7111": "1.29.3", "1.29+": "1.29.0",
		"v1.30.2+k3s1": "1.30.2", " V1.10.0\n": "1.10.0",
		"": "", "1": "", "v1": "", "latest": "", "1.5x": "", "1.x": "", "1.5.": "", "1.2.3.4": "", "-1.5": "", "1,5": "", ">=1.5": "",
		"1.5 1.6": "", "1.99999999999999999999": "", "${VERSION}": "",
	} {
		if got, err := versions.Parse(text); want == "" && err == nil || want != "" && (err != nil || got.String() != want) {
			t.Errorf("Parse(%q) = %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestVersionsCompareByNumber(t *testing.T) {
	ordered := []versions.Version{{0, 37, 8}, {1, 0, 9}, {1, 0, 10}, {1, 9, 0}, {1, 10, 0}}
	for i, a := range ordered {
		for j, b := range ordered {
			if a.Before(b.Major, b.Minor, b.Patch) != (i < j) || (a.Compare(b) == 0) != (i == j) {
				t.Errorf("%s and %s compare as %d", a, b, a.Compare(b))
			}
		}
	}
}

func TestVersionInJSON(t *testing.T) {
	var v versions.Version
	if err := json.Unmarshal([]byte(`"v1.5"`), &v); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(v); err != nil || string(got) != `"1.5.0"` {
		t.Errorf("got %s, %v", got, err)
	}
	if err := json.Unmarshal([]byte(`"latest"`), &v); err == nil {
		t.Error("latest was read as a version")
	}
}

func TestNewTargetRefuses(t *testing.T) {
	for _, c := range []struct{ karpenter, kubernetes, mention string }{
		{"0.20.9", "", "0.21.0"}, {"0.0.0", "", "0.21.0"}, {"", "1.29", "karpenter"}, {"1.5", "new", "kubernetes"},
	} {
		if target, err := versions.NewTarget(c.karpenter, c.kubernetes); err == nil || !strings.Contains(err.Error(), c.mention) || !target.IsZero() {
			t.Errorf("NewTarget(%q, %q) = %v, %v; want an error that mentions %s", c.karpenter, c.kubernetes, target, err, c.mention)
		}
	}
}

func TestAPIFollowsTheRelease(t *testing.T) {
	// The first of each is the default.
	for release, want := range map[string][]versions.API{
		"0.21.0": {versions.Alpha}, "0.31.5": {versions.Alpha}, "0.32.0": {versions.Beta, versions.Alpha}, "0.32.10": {versions.Beta, versions.Alpha},
		"0.33.0": {versions.Beta}, "0.37.8": {versions.Beta}, "1.0.0": {versions.V1, versions.Beta}, "1.0.14": {versions.V1, versions.Beta},
		"1.1.0": {versions.V1}, "2.0.0": {versions.V1},
	} {
		target := targetOf(t, release, "")
		if target.API() != want[0] {
			t.Errorf("%s writes %s, want %s", release, target.API(), want[0])
		}
		for _, api := range []versions.API{versions.Alpha, versions.Beta, versions.V1, "", "v2"} {
			if runs := slices.Contains(want, api); target.Serves(api) != runs || (target.WithAPI(api).Findings().Err() == nil) != runs {
				t.Errorf("%s and %q: want runs = %t", release, api, runs)
			}
		}
	}
}

func TestTargetFindings(t *testing.T) {
	const unsupported, discouraged, unknown = "warning kubernetes-unsupported", "warning release-discouraged", "warning version-unknown"
	for _, c := range []struct {
		karpenter, kubernetes string
		want                  []string
	}{
		{"1.14.1", "", nil}, {"1.14.1", "1.36.9", nil}, {"1.14.99", "1.26", nil},
		{"1.14.1", "1.25", []string{unsupported}}, {"1.14.1", "1.37", []string{unsupported}}, {"1.14.1", "2.30", []string{unsupported}},
		{"0.28.0", "1.25", []string{discouraged}}, {"0.28.0", "1.26", []string{discouraged, unsupported}},
		{"0.29.1", "", []string{discouraged}}, {"1.8.4", "", []string{discouraged}}, {"1.8.5", "", nil},
		{"0.38.0", "", []string{unknown}}, {"1.99.0", "1.99", []string{unknown}}, {"1.99.0", "1.20", []string{unknown, unsupported}},
	} {
		var got []string
		for _, f := range targetOf(t, c.karpenter, c.kubernetes).Findings() {
			got = append(got, string(f.Severity)+" "+string(f.Code))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s on %q: got %v, want %v", c.karpenter, c.kubernetes, got, c.want)
		}
	}
	if findings := (versions.Target{}).Findings(); len(findings) != 1 || findings.Err() == nil {
		t.Errorf("the zero target: got %v, want one error", findings)
	}
}

// The ranges are those of upstream's compatibility matrix.
func TestKubernetesRanges(t *testing.T) {
	want := map[string]string{
		"0.21.0": "1.21-1.24", "0.24.0": "1.21-1.24", "0.25.0": "1.21-1.25", "0.27.6": "1.21-1.25", "0.28.1": "1.23-1.27", "0.30.0": "1.23-1.27",
		"0.31.0": "1.23-1.28", "0.33.12": "1.23-1.28", "0.34.0": "1.23-1.29", "0.36.9": "1.23-1.29", "0.37.0": "1.23-1.30",
		"1.0.4": "1.25-1.30", "1.0.5": "1.25-1.31", "1.1.0": "1.25-1.31", "1.2.0": "1.25-1.32", "1.4.0": "1.25-1.32", "1.5.0": "1.26-1.33",
		"1.6.0": "1.26-1.34", "1.8.8": "1.26-1.34", "1.9.0": "1.26-1.35", "1.12.0": "1.26-1.35", "1.13.0": "1.26-1.36", "1.14.1": "1.26-1.36", "1.15.3": "1.26-1.37",
	}
	releases := versions.Releases()
	if !slices.IsSortedFunc(releases, func(a, b versions.Release) int { return a.Version.Compare(b.Version) }) || releases[len(releases)-1].Version != versions.Latest().Version {
		t.Error("the releases do not run from the oldest to the latest")
	}
	for _, r := range releases {
		if got, listed := r.MinKubernetes.MinorString()+"-"+r.MaxKubernetes.MinorString(), want[r.Version.String()]; listed != "" && got != listed {
			t.Errorf("%s: got %s, want %s", r.Version, got, listed)
		}
		delete(want, r.Version.String())
	}
	if len(want) > 0 {
		t.Errorf("not in the map: %v", want)
	}
}

func TestReleasesForLeavesOutTheDiscouraged(t *testing.T) {
	var got []string
	for _, r := range versions.ReleasesFor(versions.Version{Major: 1, Minor: 34, Patch: 2}) {
		got = append(got, r.Version.String())
	}
	if got[0] != "1.6.0" || slices.Contains(got, "1.8.4") || !slices.Contains(got, "1.8.3") {
		t.Errorf("got %v", got)
	}
	if got := versions.ReleasesFor(versions.Version{Major: 1, Minor: 20}); len(got) > 0 {
		t.Errorf("Kubernetes 1.20: got %v", got)
	}
}

func TestFeatureGates(t *testing.T) {
	for _, c := range []struct {
		release string
		gate    versions.Gate
		// These say whether it is on when unset, and when turned off.
		unset, off bool
	}{
		{"0.32.10", versions.GateDrift, false, false}, {"0.33.0", versions.GateDrift, true, false}, {"1.0.0", versions.GateDrift, true, true},
		{"1.5.8", versions.GateReservedCapacity, false, false}, {"1.6.0", versions.GateReservedCapacity, true, false},
		{"1.14.1", versions.GateStaticCapacity, false, false}, {"1.14.1", versions.GateSpotToSpotConsolidation, false, false},
		{"1.14.1", versions.GateNodeRepair, false, false}, {"1.15.0", versions.GateNodeClassCEL, false, false},
	} {
		base := targetOf(t, c.release, "").WithFeatureGate("A", true).WithFeatureGate("B", true).WithFeatureGate("C", true)
		on, off := base.WithFeatureGate(c.gate, true), base.WithFeatureGate(c.gate, false)
		got := []bool{base.FeatureGate(c.gate), on.FeatureGate(c.gate), off.FeatureGate(c.gate), on.WithFeatureGate(c.gate, false).FeatureGate(c.gate)}
		if want := []bool{c.unset, true, c.off, c.off}; !slices.Equal(got, want) {
			t.Errorf("%s on %s, when unset, on, off and on then off: got %v, want %v", c.gate, c.release, got, want)
		}
	}
}
