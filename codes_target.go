package karpkit

// Findings about the target. These are stricter than the CRD.
const (
	// CodeInvalidTarget means that the target is the zero value, or asks for an
	// API version that its release does not run. It cannot be ignored.
	//
	// Fix: make the target with versions.NewTarget, and use WithAPI only on
	// 0.32 and 1.0.
	CodeInvalidTarget Code = "invalid-target"

	// CodeKubernetesUnsupported means that the Karpenter release does not
	// support the Kubernetes version.
	//
	// Fix: move to one of the releases that the finding names.
	CodeKubernetesUnsupported Code = "kubernetes-unsupported"

	// CodeReleaseDiscouraged means that upstream warns against the release.
	//
	// Fix: move to the patch that the finding names.
	CodeReleaseDiscouraged Code = "release-discouraged"

	// CodeVersionUnknown means that the Karpenter or Kubernetes version is not in
	// karpkit's version map, so the nearest older release stands in for it.
	//
	// Fix: check the version, or update karpkit.
	CodeVersionUnknown Code = "version-unknown"
)
