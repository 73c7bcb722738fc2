package karpkit

// Classes that Karpenter accepts but whose nodes do not start, do not join or
// are not as meant. These are stricter than the CRD.
const (
	// CodeImageNotPinned means that a class follows its family's latest image, so
	// nodes change whenever AWS publishes one.
	//
	// Fix: pin an image release or select images by ID, and raise it on purpose.
	CodeImageNotPinned Code = "image-not-pinned"

	// CodeImageUnavailable means that no image will be found: the pinned release is
	// misspelt, or it or its family has no image for the Kubernetes version.
	//
	// Fix: use a family and release that exist for the Kubernetes version.
	CodeImageUnavailable Code = "image-unavailable"

	// CodeImageKubernetesMismatch means that an image is selected by a name that
	// spans every Kubernetes version, or names one that does not suit the cluster.
	//
	// Fix: put the cluster's Kubernetes version in the name.
	CodeImageKubernetesMismatch Code = "image-kubernetes-mismatch"

	// CodeImageFamilyMismatch means that the selected image belongs to another
	// AMI family than the class's, so it gets user data that it cannot read.
	//
	// Fix: set the family of the image, or select an image of the family.
	CodeImageFamilyMismatch Code = "image-family-mismatch"

	// CodeImageLacksDrivers means that a pool launches only GPU or accelerator
	// types, and the release picks an image that has no drivers for them.
	//
	// Fix: select an image that has the drivers, or change the family or release.
	CodeImageLacksDrivers Code = "image-lacks-drivers"

	// CodeNameExpected means that a field which takes a name holds something
	// else, such as an ARN, a path or an ID. From 1.2 Karpenter copes with a role's
	// ARN or path, but keeps changing the instance profile, so there it is a
	// warning.
	//
	// Fix: write the name, or move the ID to the field that takes one.
	CodeNameExpected Code = "name-expected"

	// CodeSelectorLiteral means that a selector holds text that the release takes
	// literally: a comma list, a special key, an ARN as an ID or an alias as a name.
	//
	// Fix: write one term for each value, and IDs, names and aliases in their own fields.
	CodeSelectorLiteral Code = "selector-literal"

	// CodeEC2Refuses means that Karpenter passes on a tag or a volume setting
	// that EC2 refuses, so every launch fails. It is a warning where EC2's
	// answer depends on the account or the image.
	//
	// Fix: change the field as the finding says.
	CodeEC2Refuses Code = "ec2-refuses"

	// CodeCannotJoin means that a setting keeps a node from starting its kubelet
	// or from working in the cluster, such as a disabled metadata service.
	//
	// Fix: change the field as the finding says.
	CodeCannotJoin Code = "cannot-join"

	// CodeUserDataSyntax means that user data is not the valid TOML, MIME or
	// NodeConfig that the family needs.
	//
	// Fix: correct it. In YAML write it as a literal block, with | and not >.
	CodeUserDataSyntax Code = "user-data-syntax"

	// CodeUserDataIgnored means that user data, or a part of it, has no effect:
	// it was written for another family, or Karpenter drops it when merging.
	//
	// Fix: rewrite it for the family, as the finding says.
	CodeUserDataIgnored Code = "user-data-ignored"

	// CodeUserDataTooLarge means that user data is over EC2's limit of 16 KiB, or
	// so near it that what Karpenter adds is likely to cross it.
	//
	// Fix: move the bulk into the image, or download it at boot.
	CodeUserDataTooLarge Code = "user-data-too-large"

	// CodeUnregisteredTaintMissing means that the user data of a Custom class
	// does not start the kubelet with the karpenter.sh/unregistered taint.
	//
	// Fix: register with karpenter.sh/unregistered:NoExecute.
	CodeUnregisteredTaintMissing Code = "unregistered-taint-missing"

	// CodeVolumeTooSmall means that a volume's size has no unit, and so is in
	// bytes, or is less than the image that it must hold.
	//
	// Fix: write a size such as 100Gi.
	CodeVolumeTooSmall Code = "volume-too-small"

	// CodePodStorageMisplaced means that the volume which is enlarged, or marked
	// as root, is not the one on which the family keeps images and pod storage.
	//
	// Fix: size /dev/xvdb on Bottlerocket, /dev/xvda on Amazon Linux, and
	// /dev/sda1 on Ubuntu and Windows.
	CodePodStorageMisplaced Code = "pod-storage-misplaced"
)
