package karpenter_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/versions"
)

// repository holds files by name.
type repository map[string]string

type migrated struct {
	t        *testing.T
	files    repository
	findings karpkit.Findings
	err      error
}

func writtenFor(t *testing.T, release string) versions.Target {
	t.Helper()
	target, err := versions.NewTarget(release, "")
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func (r repository) parse() *karpenter.Manifests {
	var sources []karpenter.Source
	for _, name := range slices.Sorted(maps.Keys(r)) {
		sources = append(sources, karpenter.Source{Name: name, Data: []byte(r[name])})
	}
	manifests, _ := karpenter.Parse(sources...)
	return manifests
}

func (r repository) migrateOnce(t *testing.T, to string, options []karpenter.Option) migrated {
	t.Helper()
	migration, err := r.parse().Migrate(writtenFor(t, to), options...)
	m := migrated{t, repository{}, migration.Findings, err}
	for _, file := range migration.Files {
		m.files[file.Name] = string(file.Data)
		if file.Changed != (m.files[file.Name] != r[file.Name]) {
			t.Errorf("%s: Changed is %v", file.Name, file.Changed)
		}
	}
	return m
}

// migrate also checks that a failure gives no files, and that a second run changes nothing.
func (r repository) migrate(t *testing.T, to string, options ...karpenter.Option) migrated {
	t.Helper()
	m := r.migrateOnce(t, to, options)
	if m.err != nil {
		if len(m.files) > 0 {
			t.Error("a failed migration has files")
		}
		return m
	}
	again := m.files.migrateOnce(t, to, options)
	if diff := cmp.Diff(m.files, again.files); diff != "" {
		t.Errorf("a second run differs (%v):\n%s", again.err, diff)
	}
	return m
}

func (m migrated) succeeds() migrated {
	m.t.Helper()
	if m.err != nil {
		m.t.Fatal(m.err)
	}
	return m
}

// is checks a whole file.
func (m migrated) is(file, want string) migrated {
	m.t.Helper()
	if diff := cmp.Diff(want, m.succeeds().files[file]); diff != "" {
		m.t.Errorf("%s (-want +got):\n%s", file, diff)
	}
	return m
}

// has checks for runs of text, however they are indented. One that starts with "!" must be absent.
func (m migrated) has(file string, runs ...string) migrated {
	m.t.Helper()
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, run := range runs {
		text, absent := strings.CutPrefix(run, "!")
		if strings.Contains(squeeze(m.succeeds().files[file]), squeeze(text)) == absent {
			m.t.Errorf("%s should have %q:\n%s", file, run, m.files[file])
		}
	}
	return m
}

// finds checks every finding with the code, each as "severity path".
func (m migrated) finds(code karpkit.Code, want ...string) migrated {
	m.t.Helper()
	var got []string
	for _, f := range m.findings {
		if f.Code == code {
			got = append(got, strings.TrimSpace(string(f.Severity)+" "+f.Path))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		m.t.Errorf("%s (-want +got):\n%s\nin\n%v", code, diff, m.findings)
	}
	return m
}

// fails checks every error, each as "code path".
func (m migrated) fails(want ...string) migrated {
	m.t.Helper()
	var got []string
	for _, f := range m.findings.WithSeverity(karpkit.SeverityError) {
		got = append(got, strings.TrimSpace(string(f.Code)+" "+f.Path))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		m.t.Errorf("errors (-want +got):\n%s\nin\n%v", diff, m.findings)
	}
	return m
}

// advises checks that some finding's fix has the text.
func (m migrated) advises(texts ...string) migrated {
	m.t.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(m.findings, func(f karpkit.Finding) bool { return strings.Contains(f.Fix, text) }) {
			m.t.Errorf("no fix has %q:\n%v", text, m.findings)
		}
	}
	return m
}

func document(apiVersion, kind, name string, spec ...string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: " + name + "\nspec:\n  " + strings.Join(spec, "\n  ") + "\n"
}

func annotated(doc, annotation string) string {
	return strings.Replace(doc, "\nspec:", "\n  annotations:\n    "+annotation+"\nspec:", 1)
}

func oldPool(name string, spec ...string) string {
	return document("karpenter.sh/v1alpha5", "Provisioner", name, append([]string{"providerRef: {name: nodes}"}, spec...)...)
}

func oldClass(spec ...string) string {
	return document("karpenter.k8s.aws/v1alpha1", "AWSNodeTemplate", "nodes",
		append([]string{"subnetSelector: {tier: private}", "securityGroupSelector: {tier: nodes}"}, spec...)...)
}

// templatePool takes lines of template.spec, and after "--" lines of spec.
func templatePool(version, name string, lines ...string) string {
	spec := []string{"template:", "  spec:", "    requirements: []", "    nodeClassRef: {name: nodes}"}
	if version == "v1" {
		spec[3] = "    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: nodes}"
	}
	indent := "    "
	for _, line := range lines {
		if line == "--" {
			indent = ""
		} else {
			spec = append(spec, indent+line)
		}
	}
	return document("karpenter.sh/"+version, "NodePool", name, spec...)
}

func termsClass(version string, spec ...string) string {
	return document("karpenter.k8s.aws/"+version, "EC2NodeClass", "nodes",
		append([]string{"subnetSelectorTerms: [{tags: {tier: private}}]", "securityGroupSelectorTerms: [{id: sg-1}]"}, spec...)...)
}

func oneFile(documents ...string) repository {
	return repository{"f.yaml": strings.Join(documents, "---\n")}
}
