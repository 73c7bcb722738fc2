apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: general
spec:
  providerRef:
    name: general
  requirements:
    - key: karpenter.k8s.aws/instance-family
      operator: In
      values: [m6i, c6i]
  kubeletConfiguration:
    maxPods: 58 # what the subnets allow
  limits:
    resources:
      cpu: ${CPU_LIMIT}
  # Batch jobs come in waves.
  ttlSecondsAfterEmpty: 300
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata:
  name: general
spec:
  subnetSelector:
    aws-ids: subnet-0a1,subnet-0b2
  securityGroupSelector:
    karpenter.sh/discovery: demo
