package drift_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/karpenter"
)

// Every value in turn is swapped for one of each other shape.
func TestMalformedValues(t *testing.T) {
	const shared = "taints: [{key: a, effect: NoSchedule}], requirements: [{key: a, operator: In, values: [b]}]"
	const budgets = "budgets: [{nodes: '1', schedule: '@daily', duration: 1h}]"
	alpha := stream(with(alphaPool, spec(shared+", ttlSecondsUntilExpired: 9")), with(alphaClass, spec(volume("20Gi"))))
	beta := stream(with(betaPool, nodes(shared+", kubelet: {maxPods: 1}"), spec("disruption: {"+budgets+"}")), with(betaClass, spec(volume("20Gi"))))
	v1 := stream(with(v1Pool, nodes(shared), spec("replicas: 1, disruption: {consolidateAfter: 0s, "+budgets+"}")), with(v1Class, spec(volume("20Gi"))))
	for _, test := range []struct{ release, broken, other string }{
		{"0.31.5+drift", alpha, alpha}, {"0.37.0", beta, beta}, {"1.14.1", v1, v1}, {"1.99.0", v1, v1}, {"1.0.8", beta, v1}, {"1.0.8", v1, beta},
	} {
		on, other := target(t, test.release), files{"k.yaml": test.other}.parse()
		for _, broken := range malformed(t, files{"k.yaml": test.broken}.parse().Objects()) {
			if c, _ := karpenter.Diff(broken, broken, on); len(c.Changes) > 0 {
				t.Errorf("%v differs from itself: %+v", broken.Objects(), c.Changes)
			}
			for _, sides := range [][2]karpenter.Input{{broken, other}, {other, broken}} {
				c, _ := karpenter.Diff(sides[0], sides[1], on)
				if slices.ContainsFunc(c.Changes, func(c karpenter.Change) bool { return c.Reason == "" }) {
					t.Errorf("a change has no reason: %+v", c.Changes)
				}
			}
		}
	}
}

func malformed(t *testing.T, objects []*unstructured.Unstructured) []*karpenter.Manifests {
	var all []*karpenter.Manifests
	for i, object := range objects {
		root, err := tree.FromValue(object.Object)
		if err != nil {
			t.Fatal(err)
		}
		root.Walk(func(n *tree.Node) bool {
			if n == root {
				return true
			}
			saved := *n
			for _, shape := range []tree.Node{{}, *tree.NewInt(-1), *tree.NewString("${X}"), *tree.NewList(), *tree.NewMap()} {
				n.Kind, n.Text, n.Children = shape.Kind, shape.Text, nil
				changed := slices.Clone(objects)
				changed[i] = &unstructured.Unstructured{Object: root.Object()}
				manifests, _ := karpenter.FromObjects(changed...)
				all = append(all, manifests)
			}
			*n = saved
			return true
		})
	}
	return all
}
