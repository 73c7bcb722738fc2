package cluster

import (
	"context"
	"errors"

	"k8s.io/client-go/rest"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/karpenter"
)

// Detect finds the Karpenter that a cluster runs.
func Detect(context.Context, *rest.Config) (*Installation, error) {
	return &Installation{}, errors.ErrUnsupported
}

// Preflight says what applying the input would do.
func Preflight(context.Context, *rest.Config, karpenter.Input, ...karpenter.Option) (*Report, error) {
	return &Report{Installation: &Installation{}}, errors.ErrUnsupported
}

// Export reads the live pools and classes.
func Export(context.Context, *rest.Config, ...karpenter.Option) (karpenter.Config, karpkit.Findings, error) {
	return karpenter.Config{}, nil, errors.ErrUnsupported
}

// Apply writes the input with server-side apply.
func Apply(context.Context, *rest.Config, karpenter.Input, string, ApplyOptions) (*Applied, error) {
	return &Applied{Installation: &Installation{}}, errors.ErrUnsupported
}
