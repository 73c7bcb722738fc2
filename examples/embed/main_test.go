package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

func Example() {
	file, err := os.Open("platform.yaml")
	if err == nil {
		defer file.Close()
		err = run(file, os.Stdout)
	}
	if err != nil {
		panic(err)
	}
	// Output:
	// apiVersion: karpenter.k8s.aws/v1
	// kind: EC2NodeClass
	// metadata:
	//   name: shop
	// spec:
	//   amiSelectorTerms:
	//     - alias: bottlerocket@latest
	//   role: shop-nodes
	//   subnetSelectorTerms:
	//     - tags:
	//         karpenter.sh/discovery: shop
	//   securityGroupSelectorTerms:
	//     - tags:
	//         karpenter.sh/discovery: shop
	// ---
	// apiVersion: karpenter.sh/v1
	// kind: NodePool
	// metadata:
	//   name: search
	// spec:
	//   template:
	//     spec:
	//       nodeClassRef:
	//         group: karpenter.k8s.aws
	//         kind: EC2NodeClass
	//         name: shop
	//       requirements:
	//         - key: karpenter.k8s.aws/instance-family
	//           operator: In
	//           values: [c7g, m7g]
	//       taints:
	//         - key: example.com/team
	//           value: search
	//           effect: NoSchedule
	//   limits:
	//     cpu: 200
}

func TestFindingsUseTheToolsNames(t *testing.T) {
	err := run(strings.NewReader("{cluster: shop, karpenter: 1.14.1, teams: [{name: ml, cpus: 4, families: [p4d]}]}"), io.Discard)
	for _, want := range []string{"nodeRole: ", "team ml, cpus: "} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error should have %q: %v", want, err)
		}
	}
}
