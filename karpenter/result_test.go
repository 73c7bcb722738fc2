package karpenter_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karpkit/karpkit/karpenter"
	"github.com/karpkit/karpkit/nodepool"
)

func specPoolResult(t *testing.T) *karpenter.Result {
	t.Helper()
	pool := specPool().WithNodeLabel("name", "on").WithNodeLabel("a", "010").WithNodeAnnotation("note", "one\ntwo\n").WithWeight(5)
	result, err := karpenter.Config{Pools: []nodepool.Spec{pool}}.Render(specTarget(t, "1.14.1"))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWriteYAMLHasChangesMadeToTheObjects(t *testing.T) {
	result := specPoolResult(t)
	result.Objects[0].SetFinalizers([]string{"example.com/keep"})
	const want = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: pool
  finalizers: [example.com/keep]
spec:
  template:
    metadata:
      labels:
        a: "010"
        name: "on"
      annotations:
        note: |
          one
          two
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: class
      requirements: []
  weight: 5
`
	var got strings.Builder
	if err := result.WriteYAML(&got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWriteJSONIsAList(t *testing.T) {
	result := specPoolResult(t)
	var out strings.Builder
	var list unstructured.UnstructuredList
	if err := errors.Join(result.WriteJSON(&out), list.UnmarshalJSON([]byte(out.String()))); err != nil {
		t.Fatal(err)
	}
	// DeepCopy panics on a value that is not one of JSON's.
	if diff := cmp.Diff([]unstructured.Unstructured{*result.Objects[0].DeepCopy()}, list.Items); diff != "" || list.GetKind() != "List" {
		t.Errorf("a %s (-want +got):\n%s", list.GetKind(), diff)
	}
}

func TestWritersReportWhatGoesWrong(t *testing.T) {
	for name, write := range map[string]func(*karpenter.Result, io.Writer) error{
		"YAML": (*karpenter.Result).WriteYAML, "JSON": (*karpenter.Result).WriteJSON,
	} {
		reader, closed := io.Pipe()
		reader.Close()
		if err := write(specPoolResult(t), closed); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s to a closed pipe: got %v", name, err)
		}
		for _, bad := range []*unstructured.Unstructured{nil, {Object: map[string]any{"spec": make(chan int)}}} {
			var out strings.Builder
			result := specPoolResult(t)
			if result.Objects = append(result.Objects, bad); write(result, &out) == nil || out.Len() > 0 {
				t.Errorf("%s of %v: want an error and nothing written, got %q", name, bad, &out)
			}
		}
	}
}
