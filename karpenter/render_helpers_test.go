package karpenter_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodeclass"
	"github.com/karpkit/karpkit/nodepool"
	"github.com/karpkit/karpkit/versions"
)

// specTarget takes a release, followed by an API if that is not its default.
func specTarget(t *testing.T, name string) versions.Target {
	t.Helper()
	release, api, chosen := strings.Cut(name, " ")
	target, err := versions.NewTarget(release, "")
	if err != nil {
		t.Fatal(err)
	}
	if chosen {
		return target.WithAPI(versions.API(api))
	}
	return target
}

// specClass and specPool render on every release with no warning.
func specClass() nodeclass.Spec {
	return nodeclass.New("class").WithFamily(nodeclass.Bottlerocket).WithRole("role").WithInstanceProfile("profile").WithDiscovery("demo")
}

func specPool() nodepool.Spec { return nodepool.New("pool", "class") }

func specConfig(class nodeclass.Spec, pools ...nodepool.Spec) karpenter.Config {
	return karpenter.Config{Classes: []nodeclass.Spec{class}, Pools: pools}
}

func specWithPool(pool nodepool.Spec) karpenter.Config { return specConfig(specClass(), pool) }

func specWithClass(class nodeclass.Spec) karpenter.Config { return specConfig(class, specPool()) }

// specFindings checks all errors and warnings, and the infos of any code that
// is wanted. Each is written "severity code name path", in any order.
func specFindings(t *testing.T, findings karpkit.Findings, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		if strings.Contains(f.String(), "${unknown") {
			t.Errorf("a stand-in shows: %s", f)
		}
		kind := string(f.Severity) + " " + string(f.Code)
		if f.Severity != karpkit.SeverityInfo || slices.ContainsFunc(want, func(w string) bool { return strings.HasPrefix(w, kind) }) {
			_, name, _ := strings.Cut(f.Object, "/")
			got = append(got, strings.Join(strings.Fields(kind+" "+name+" "+f.Path), " "))
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("findings (-want +got):\n%s%v", diff, findings)
	}
}

// specValue returns, as JSON, the value at a path such as "0.spec.taints.1.key",
// whose first step is the object's index. An absent value is "null".
func specValue(t *testing.T, result *karpenter.Result, path string) string {
	t.Helper()
	var objects []any
	for _, object := range result.Objects {
		objects = append(objects, object.Object)
	}
	value := any(objects)
	for step := range strings.SplitSeq(path, ".") {
		members, _ := value.(map[string]any)
		items, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(items) {
			value = items[i]
		} else {
			value = members[step]
		}
	}
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// specCase is a config, and what it gives on each of some releases.
type specCase struct {
	name     string
	config   karpenter.Config
	releases string // separated by commas
	// values maps paths, as for specValue, to JSON with ' for ".
	values   specValues
	findings []string
}

type specValues map[string]string

func runSpecCases(t *testing.T, cases []specCase, options ...karpenter.Option) {
	t.Helper()
	for _, c := range cases {
		for release := range strings.SplitSeq(c.releases, ", ") {
			t.Run(c.name+"/"+release, func(t *testing.T) {
				result, err := c.config.Render(specTarget(t, release), options...)
				specFindings(t, result.Findings, c.findings...)
				if (err == nil) == (len(result.Objects) == 0) {
					t.Errorf("%d objects beside the error %v", len(result.Objects), err)
				}
				for path, want := range c.values {
					if got := specValue(t, result, path); got != strings.ReplaceAll(want, "'", `"`) {
						t.Errorf("%s: got %s, want %s", path, got, want)
					}
				}
			})
		}
	}
}
