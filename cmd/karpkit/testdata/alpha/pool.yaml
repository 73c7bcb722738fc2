apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: batch
spec:
  providerRef:
    name: batch
  ttlSecondsAfterEmpty: 30 # jobs come in bursts
  limits:
    resources:
      cpu: 100
