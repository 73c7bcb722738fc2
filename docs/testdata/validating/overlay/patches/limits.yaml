apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  limits:
    cpu: 500
