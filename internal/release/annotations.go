package release

// The annotations in which the conversion webhooks of 1.0 keep what only one of
// its two APIs can hold.
const (
	KubeletAnnotation  = "compatibility.karpenter.sh/v1beta1-kubelet-conversion"
	ClassRefAnnotation = "compatibility.karpenter.sh/v1beta1-nodeclass-reference"
	UbuntuAnnotation   = "compatibility.karpenter.k8s.aws/v1beta1-ubuntu"
	AliasAnnotation    = "compatibility.karpenter.k8s.aws/v1-alias-version"
)
