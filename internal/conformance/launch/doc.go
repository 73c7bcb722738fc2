// Package launch tests the rules' reasoning about requirements and budgets
// against Karpenter's own code.
package launch
