package main

func Example() {
	main()
	// Output:
	// apiVersion: karpenter.k8s.aws/v1beta1
	// kind: EC2NodeClass
	// metadata:
	//   name: default
	// spec:
	//   amiFamily: Bottlerocket
	//   role: KarpenterNodeRole-demo
	//   subnetSelectorTerms:
	//     - tags:
	//         karpenter.sh/discovery: demo
	//   securityGroupSelectorTerms:
	//     - tags:
	//         karpenter.sh/discovery: demo
	//   metadataOptions:
	//     httpPutResponseHopLimit: 1
	// ---
	// apiVersion: karpenter.sh/v1beta1
	// kind: NodePool
	// metadata:
	//   name: default
	// spec:
	//   template:
	//     spec:
	//       nodeClassRef:
	//         name: default
	//       requirements:
	//         - key: karpenter.sh/capacity-type
	//           operator: In
	//           values: [spot, on-demand]
	//         - key: karpenter.k8s.aws/instance-category
	//           operator: In
	//           values: [c, m, r]
	//         - key: karpenter.k8s.aws/instance-generation
	//           operator: Gt
	//           values: ["4"]
	//   limits:
	//     cpu: 1000
	//   disruption:
	//     consolidationPolicy: WhenEmpty
	//     consolidateAfter: 30s
}
