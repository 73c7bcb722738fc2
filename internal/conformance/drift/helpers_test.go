package drift

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/versions"
)

type object = map[string]any

func newObject(t release.Type, name string, spec any) object {
	return object{"apiVersion": t.APIVersion(), "kind": t.Kind(), "metadata": object{"name": name}, "spec": spec}
}

func toJSON(tb testing.TB, value any) []byte {
	tb.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func fromJSON[T any](tb testing.TB, data []byte) T {
	tb.Helper()
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		tb.Fatalf("decoding %s: %v", data, err)
	}
	return value
}

// diff passes over Diff's error, since an invalid object is compared too.
func diff(tb testing.TB, v release.Version, before, after object) *karpenter.Comparison {
	tb.Helper()
	target, err := versions.NewTarget(v.String(), "")
	if err != nil {
		tb.Fatal(err)
	}
	side := func(o object) *karpenter.Manifests {
		manifests, err := karpenter.FromObjects(&unstructured.Unstructured{Object: o})
		if err != nil {
			tb.Fatal(err)
		}
		return manifests
	}
	comparison, _ := karpenter.Diff(side(before), side(after), target)
	return comparison
}
