package render_test

import (
	"maps"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/karpenter"
)

// emptied calls visit with each member below value in turn absent, null and
// empty. Between calls it restores the value.
func emptied(value any, visit func()) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			emptied(item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			member := value[key]
			delete(value, key)
			visit()
			for _, empty := range []any{nil, emptyLike(member)} {
				value[key] = empty
				visit()
			}
			value[key] = member
			emptied(member, visit)
		}
	}
}

func emptyLike(value any) any {
	switch value.(type) {
	case map[string]any:
		return map[string]any{}
	case []any:
		return []any{}
	case int64:
		return int64(0)
	case bool:
		return false
	default:
		return ""
	}
}

// Karpenter hashes an empty value differently from an absent one, so a round
// trip that loses the difference replaces nodes.
func TestEmptyValuesSurviveARoundTrip(t *testing.T) {
	s := subjectOf(t, judge.Pinned(t), release.V1)
	compared := 0
	for _, object := range renderSamples(t, s) {
		emptied(object["spec"], func() {
			original := &unstructured.Unstructured{Object: object}
			manifests, _ := karpenter.FromObjects(original)
			config, findings, err := manifests.Config(karpenter.From(s.target))
			// An empty device name or selector is refused when rendered, at the latest.
			if _, refusal := config.Validate(s.target); err != nil || refusal != nil || findings.Has(karpkit.CodeDropped) {
				return
			}
			compared++
			if err := roundTrip(t, s, original); err != nil {
				t.Error(err)
			}
		})
	}
	if t.Logf("%d objects compared", compared); compared < 100 {
		t.Error("too few were compared")
	}
}
