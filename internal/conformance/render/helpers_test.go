package render_test

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/versions"
)

// A subject is one API of one set of CRDs.
type subject struct {
	judge.Set
	name   string
	target versions.Target
}

func subjectOf(t *testing.T, set judge.Set, api release.API) subject {
	t.Helper()
	target, err := versions.NewTarget(set.Release.String(), "")
	if err != nil {
		t.Fatal(err)
	}
	return subject{set, set.Name + "-" + string(api), target.WithAPI(versions.API(api))}
}

// subjects includes alpha on 0.32 and beta on 1.0.
func subjects(t *testing.T) []subject {
	t.Helper()
	var all []subject
	for _, set := range judge.Sets(t) {
		for _, typ := range set.Types() {
			if typ.Role == release.Pool {
				all = append(all, subjectOf(t, set, typ.API))
			}
		}
	}
	return all
}

func (s subject) api() release.API { return release.API(s.target.API()) }

func (s subject) pinned(t *testing.T) bool { return s.Release == judge.Pinned(t).Release }

func toJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// typed decodes an object into one of Karpenter's types, as its client does.
func typed[T any](t *testing.T, object map[string]any) *T {
	t.Helper()
	value := new(T)
	if err := json.Unmarshal([]byte(toJSON(t, object)), value); err != nil {
		t.Fatalf("Karpenter cannot decode %s: %v", toJSON(t, object), err)
	}
	return value
}

func at(object map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value
}
