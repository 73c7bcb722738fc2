# A platform tool's own config file. karpkit knows nothing of this format.
cluster: shop
karpenter: 1.14.1
kubernetes: "1.33"
nodeRole: shop-nodes
teams:
  - name: search
    cpus: 200
    spot: true
    families: [c7g, m7g]
