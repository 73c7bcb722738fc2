// Package speed holds the benchmarks behind docs/performance.md, each with its
// peer in the same run.
package speed
