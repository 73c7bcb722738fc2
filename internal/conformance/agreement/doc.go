// Package agreement holds package check to Kubernetes and Karpenter, both ways:
// it mutates valid manifests and compares verdicts. It has only tests.
package agreement
