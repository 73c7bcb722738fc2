package judge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/karpkit/karpkit/internal/conformance/judge"
	"github.com/karpkit/karpkit/internal/fixture"
	"github.com/karpkit/karpkit/internal/release"
)

func pool(t *testing.T, metadata, spec string) map[string]any {
	t.Helper()
	var obj map[string]any
	err := yaml.Unmarshal([]byte(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {`+metadata+`}, spec: {
		template: {spec: {requirements: [], nodeClassRef: {group: g, kind: K, name: c}}}, `+spec+`}}`), &obj)
	if err != nil {
		t.Fatal(err)
	}
	return obj
}

func TestValidatorsAgreeWithServer(t *testing.T) {
	set, server := judge.Pinned(t), judge.StartServer(t)
	server.Install(t, set)
	for _, c := range []struct {
		metadata, spec string
		valid          bool
	}{
		{"name: a", "", true},
		{"name: a, namespace: stray", "weight: null, limits: {cpu: null}", true},
		{"generateName: a-", "replicas: 2147483647", true},
		{"name: a", "replicas: 2147483648", false},
		{"name: A", "", false},
		{"name: a, label: {}", "", false},
		{"name: a, labels: {a: 1}", "", false},
		{"name: a", "wieght: 1", false},
		{"name: a", "wieght: null", false},
		{"name: a", "weight: 101", false},
		{"name: a", "weight: 1, replicas: 1", false},
		{"name: a", `disruption: {consolidateAfter: 0s, budgets: [{reasons: [Empty, Empty]}]}`, false},
	} {
		obj := pool(t, c.metadata, c.spec)
		stored, serverErr := server.Admit(obj)
		if err := set.Validate(obj); (err == nil) != c.valid || (serverErr == nil) != c.valid {
			t.Errorf("%+v: validators say %v, the server says %v", c, err, serverErr)
		}
		if diff := cmp.Diff(stored["spec"], set.Default(obj)["spec"]); c.valid && diff != "" {
			t.Errorf("%+v: defaults differ (-server +validators):\n%s", c, diff)
		}
	}

	pools := schema.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: "nodepools"}
	_, err := dynamic.NewForConfigOrDie(server.AddUser(t, "guest")).Resource(pools).List(t.Context(), metav1.ListOptions{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("a new user lists pools: %v", err)
	}
}

func TestInstallReplaces(t *testing.T) {
	server := judge.StartServer(t)
	static := pool(t, "name: a", "replicas: 1")
	for _, minor := range []int{8, 0, 8, 7} {
		server.Install(t, judge.SetOf(t, release.Version{Major: 1, Minor: minor}))
		if _, err := server.Admit(static); (err == nil) != (minor == 8) {
			t.Errorf("replicas on 1.%d: %v", minor, err)
		}
	}
	server.Install(t, judge.SetOf(t, release.Version{Minor: 31}))
	if _, err := server.Admit(static); !apierrors.IsNotFound(err) {
		t.Errorf("a NodePool on 0.31: %v", err)
	}
}

func TestValidateUpdate(t *testing.T) {
	set := judge.Pinned(t)
	if err := set.ValidateUpdate(pool(t, "name: a", "replicas: 1"), pool(t, "name: a", "replicas: 2")); err != nil {
		t.Error(err)
	}
	if set.ValidateUpdate(pool(t, "name: a", "replicas: 1"), pool(t, "name: a", "")) == nil {
		t.Error("replicas was removed")
	}
}

func TestSetsServeTheirTypes(t *testing.T) {
	sets := judge.Sets(t)
	if fixture.Root() != "" && len(sets) < 42 {
		t.Errorf("only %d sets", len(sets))
	}
	for _, set := range sets {
		for _, typ := range set.Types() {
			if set.Version(typ) == nil {
				t.Errorf("%s lacks %v", set.Name, typ)
			}
		}
		if n := len(set.CRDs()); set.Release.API() == release.Alpha && n != 2 {
			t.Errorf("%s has %d CRDs, drafts among them", set.Name, n)
		}
	}
}
