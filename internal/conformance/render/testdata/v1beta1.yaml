# Every field of v1beta1, in spellings that karpkit would not choose itself.
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: bare}
spec:
  template:
    spec:
      nodeClassRef: {name: bare}
      requirements: []
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata:
  name: full
  labels: {team: "on"}
spec:
  weight: 7
  limits: {cpu: 1k, memory: 1024Gi}
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 0h0m90s, expireAfter: 43200m}
  template:
    metadata:
      labels: {example.com/tier: ""}
      annotations: {example.com/note: "two\nlines"}
    spec:
      nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: full}
      resources: {}
      requirements:
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["04"]}
        - {key: karpenter.k8s.aws/instance-size, operator: NotIn, values: []}
      taints: [{key: dedicated, value: batch, effect: NoExecute, timeAdded: "2024-05-06T07:08:09Z"}]
      startupTaints: []
      kubelet:
        clusterDNS: [10.100.0.10]
        maxPods: 110
        podsPerCore: 0
        kubeReserved: {cpu: "0.2", memory: 1024Mi}
        systemReserved: {pid: "1000"}
        evictionHard: {memory.available: 5.0%}
        evictionSoft: {nodefs.available: 1Gi}
        evictionSoftGracePeriod: {nodefs.available: 90s}
        evictionMaxPodGracePeriod: 0
        imageGCHighThresholdPercent: 85
        imageGCLowThresholdPercent: 0
        cpuCFSQuota: false
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: newer}
spec:
  disruption:
    consolidationPolicy: WhenUnderutilized
    expireAfter: Never
    budgets: [{}, {nodes: "0", schedule: "@daily", duration: 90m}]
  template:
    spec:
      nodeClassRef: {kind: EC2NodeClass, name: newer}
      kubelet: {}
      requirements: [{key: karpenter.k8s.aws/instance-category, operator: In, values: [m, c], minValues: 2}]
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: bare}
spec:
  amiFamily: Bottlerocket
  role: nodes
  subnetSelectorTerms: &terms [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: *terms
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: full}
spec:
  amiFamily: Ubuntu
  amiSelectorTerms: [{id: ami-0a}, {name: nodes-*, owner: self}, {tags: {stage: live}}]
  role: nodes
  subnetSelectorTerms: [{id: subnet-0a}, {tags: {Name: private-*, tier: "*"}}]
  securityGroupSelectorTerms: [{id: sg-0a}, {name: nodes}, {tags: {Name: nodes}}]
  detailedMonitoring: false
  context: context
  tags: {team: data}
  metadataOptions: {httpTokens: optional}
  userData: "#!/bin/bash\necho hello"
  blockDeviceMappings:
    - deviceName: /dev/sda1
      rootVolume: true
      ebs: {volumeSize: 1024Gi, volumeType: gp3, iops: 3000, throughput: 125, encrypted: true, kmsKeyID: alias/nodes, deleteOnTermination: false}
    - {deviceName: /dev/xvdb, ebs: {volumeSize: 2000G, snapshotID: snap-0a}}
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: newer}
spec:
  amiFamily: AL2023
  instanceProfile: nodes
  subnetSelectorTerms: &terms [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: *terms
  associatePublicIPAddress: false
  instanceStorePolicy: RAID0
  metadataOptions: {}
