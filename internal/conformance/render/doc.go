// Package render has only tests. They hold what karpkit renders against every
// release's CRDs, a real API server and Karpenter's own code.
package render
