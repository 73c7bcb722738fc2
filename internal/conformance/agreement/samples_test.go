package agreement

import (
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/fixture"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
)

type props = apiextensionsv1.JSONSchemaProps

// samples returns the samples that are valid for the type in the set.
func samples(t *testing.T, set judge.Set, typ release.Type) []*tree.Node {
	t.Helper()
	data, err := yaml.YAMLToJSON(fixture.Read(t, "testdata/samples.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	all, err := tree.FromJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	var valid []*tree.Node
	for _, sample := range all.Items() {
		if sample.Get("apiVersion").Str() == typ.APIVersion() && sample.Get("kind").Str() == typ.Kind() {
			sample = sample.Clone()
			prune(sample, rootSchema(set, typ))
			if set.Validate(sample.Object()) == nil {
				valid = append(valid, sample)
			}
		}
	}
	return valid
}

func rootSchema(set judge.Set, typ release.Type) *props {
	return set.Version(typ).Schema.OpenAPIV3Schema
}

// child returns the schema of a member or an item, or nil.
func child(s *props, key string) *props {
	switch {
	case s == nil:
		return nil
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	if p, ok := s.Properties[key]; ok {
		return &p
	}
	return nil
}

func prune(n *tree.Node, s *props) {
	n.Children = slices.DeleteFunc(n.Children, func(m *tree.Node) bool {
		return s != nil && s.Properties != nil && child(s, m.Key) == nil
	})
	for _, m := range n.Children {
		prune(m, child(s, m.Key))
	}
}

// walkSchema visits every schema but status, with its path as Lookup takes it.
func walkSchema(s *props, path string, visit func(string, *props)) {
	visit(path, s)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if path != "" || name != "status" {
			walkSchema(child(s, name), strings.TrimPrefix(path+"."+name, "."), visit)
		}
	}
	if s.Items != nil {
		walkSchema(s.Items.Schema, path+"[]", visit)
	}
}

// place returns a node's path without its indexes.
func place(n *tree.Node) string {
	switch {
	case n.Parent == nil:
		return ""
	case n.Parent.Kind == tree.List:
		return place(n.Parent) + "[]"
	default:
		return strings.TrimPrefix(place(n.Parent)+"."+n.Key, ".")
	}
}

func TestSamplesUseEveryField(t *testing.T) {
	for _, set := range judge.Sets(t) {
		for _, typ := range set.Types() {
			used := map[string]bool{}
			for _, sample := range samples(t, set, typ) {
				sample.Walk(func(n *tree.Node) bool { used[place(n)] = true; return true })
			}
			walkSchema(rootSchema(set, typ), "", func(path string, _ *props) {
				// From 0.34 no valid pool can have requests.
				if !used[path] && path != "spec.template.spec.resources.requests" {
					t.Errorf("%s %v: no valid sample uses %q", set.Name, typ, path)
				}
			})
		}
	}
}
