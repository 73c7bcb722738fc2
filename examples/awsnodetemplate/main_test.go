package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit/internal/fixture"
	"github.com/karpkit/karpkit/karpenter"
)

func TestOutput(t *testing.T) {
	want, err := os.ReadFile("testdata/output.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := run(&got, "0.21.0", "0.34.0", "1.14.1"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOutputHasAllOfUpstreamsExample(t *testing.T) {
	specs := func(data []byte) map[string]map[string]any {
		manifests, err := karpenter.Parse(karpenter.Source{Name: "example.yaml", Data: data})
		if err != nil {
			t.Fatal(err)
		}
		byName := map[string]map[string]any{}
		for _, object := range manifests.Objects() {
			byName[object.GetAPIVersion()+" "+object.GetKind()+" "+object.GetName()] = object.Object["spec"].(map[string]any)
		}
		return byName
	}
	want := specs(fixture.Read(t, fixture.Path(t, "upstream", "examples", "0.21.1", "br-custom-userdata.yaml")))
	var out strings.Builder
	if err := run(&out, "0.21.0"); err != nil {
		t.Fatal(err)
	}
	got := specs([]byte(out.String()))
	for _, spec := range got {
		// These give what the spec leaves unset its meaning at 1.14.1.
		delete(spec, "requirements")
		delete(spec, "metadataOptions")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-upstream +ours):\n%s", diff)
	}
}
