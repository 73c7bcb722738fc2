package karpkit

// Pools that Karpenter accepts but that cannot launch, or not what was meant.
// These are stricter than the CRD.
const (
	// CodeNoInstanceType means that no instance type satisfies a pool's
	// requirements, its labels and its class's image together. EC2 adds types, so
	// it is an error only when it follows from named types or families, or from
	// the capacity type, architecture or OS; otherwise it is a warning.
	//
	// Fix: loosen the requirement that the finding names, or change the image.
	CodeNoInstanceType Code = "no-instance-type"

	// CodeContradictoryRequirements means that a pool's requirements and labels
	// on one key have no value in common.
	//
	// Fix: merge them into one. Requirements must all hold; they are not
	// alternatives.
	CodeContradictoryRequirements Code = "contradictory-requirements"

	// CodeUnknownLabelValue means that a requirement or label names a value that
	// no instance type, zone or offering has.
	//
	// Fix: correct or remove the value. If the instance type is newer than
	// karpkit, ignore this code.
	CodeUnknownLabelValue Code = "unknown-label-value"

	// CodeUnknownLabelKey means that a requirement's key looks like a well-known
	// label but is not one, so it only labels nodes and restricts nothing.
	//
	// Fix: use the key that the finding names.
	CodeUnknownLabelKey Code = "unknown-label-key"

	// CodeSuspectUnit means that an amount very likely has the wrong unit or
	// none, such as a memory bound in GiB where MiB is expected.
	//
	// Fix: write the amount as the finding says.
	CodeSuspectUnit Code = "suspect-unit"

	// CodeMinValuesUnreachable means that minValues asks for more values of a
	// label than the pool's instance types have, or than a pod tied to one zone
	// can leave open.
	//
	// Fix: lower or remove minValues, or allow more instance types.
	CodeMinValuesUnreachable Code = "min-values-unreachable"

	// CodeLimitTooLow means that a limit is below the smallest node that the pool
	// can launch, or below its replicas. A limit of zero, which pauses a pool, is
	// only an info.
	//
	// Fix: raise the limit, or allow smaller instance types.
	CodeLimitTooLow Code = "limit-too-low"

	// CodeUnknownResource means that a limit names a resource that no node has,
	// so it limits nothing.
	//
	// Fix: use the name that the finding gives.
	CodeUnknownResource Code = "unknown-resource"

	// CodeReservationMismatch means that a pool and its class disagree on capacity
	// reservations: the class selects some that the pool may not use, or the pool
	// needs some and has none.
	//
	// Fix: allow the reserved capacity type and select reservations, or do neither.
	CodeReservationMismatch Code = "reservation-mismatch"

	// CodeSpotByDefault means that a pool names no capacity type, so it launches
	// spot instances where it can. A Provisioner defaulted to on-demand.
	//
	// Fix: name the capacity types that you want.
	CodeSpotByDefault Code = "spot-by-default"

	// CodeNameTooLong means that a name cannot be the value of the label that
	// Karpenter puts on each NodeClaim, so none can be created.
	//
	// Fix: use a name of at most 63 characters.
	CodeNameTooLong Code = "name-too-long"

	// CodeTooManyRequirements means that a pool's labels and requirements, with
	// those that Karpenter adds, are more than a NodeClaim may hold.
	//
	// Fix: remove labels or requirements, or move to a release that allows more.
	CodeTooManyRequirements Code = "too-many-requirements"

	// CodeClassRefUnhandled means that a pool's class reference has a group or
	// kind that the AWS controller does not handle, or a name that no object can
	// have, so the pool is never used.
	//
	// Fix: write the group karpenter.k8s.aws, the kind EC2NodeClass and the
	// class's name.
	CodeClassRefUnhandled Code = "class-ref-unhandled"

	// CodeNothingAllocatable means that what the kubelet holds back leaves pods
	// no CPU, memory, storage or pod slots on any node.
	//
	// Fix: reserve less, or make the node or its volume larger.
	CodeNothingAllocatable Code = "nothing-allocatable"
)

// Settings that Karpenter accepts and does not act on. These are stricter than
// the CRD.
const (
	// CodeSettingIgnored means that the release or the AMI family accepts a
	// setting but does not apply it.
	//
	// Fix: remove it, set it in user data, or move to a release that applies it.
	CodeSettingIgnored Code = "setting-ignored"

	// CodeFeatureGateOff means that a setting needs a feature gate that is off
	// for the target.
	//
	// Fix: turn the gate on in the controller, and say so with
	// Target.WithFeatureGate or --feature-gates.
	CodeFeatureGateOff Code = "feature-gate-off"

	// CodeConversionLeftover means that an object still has an annotation or a
	// stand-in value from the conversion webhook of Karpenter 1.0. The kubelet
	// annotation overrides the class on 1.0, and stops 1.1 to 1.5 from starting.
	//
	// Fix: move what the annotation holds into the spec, and remove it.
	CodeConversionLeftover Code = "conversion-leftover"
)
