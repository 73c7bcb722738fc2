// Package window holds maintenance windows to Karpenter's own budget code.
package window
