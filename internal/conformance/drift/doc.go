// Package drift holds tests that compare Diff with Karpenter's hashes and
// requirements, and with updates on a real API server.
package drift
