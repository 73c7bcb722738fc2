// Package launch tests the rules' reasoning about requirements, budgets and user
// data against Karpenter's own code.
package launch
