package karpkit

// Findings about fitting a spec or a manifest to a release. These are stricter
// than the CRD.
const (
	// CodeUnsupported means that the release cannot express a setting. The
	// finding names the releases that can. It cannot be ignored.
	//
	// Fix: target one of those releases or remove the setting. Allowing loss
	// drops it, unless it is a selector, an image or an identity.
	CodeUnsupported Code = "unsupported"

	// CodeDropped means that something was left out: a setting, because loss was
	// allowed, or a manifest's metadata that a spec does not hold.
	//
	// Fix: check that you can do without it.
	CodeDropped Code = "dropped"

	// CodeAlternativeUsed means that a class has both a role and an instance
	// profile, or both a pinned image and image terms, and one was written.
	//
	// Fix: none, if both stand for the same thing.
	CodeAlternativeUsed Code = "alternative-used"

	// CodeRewritten means that a setting was written in another form that the
	// release takes, such as Gte 5 as Gt 4.
	//
	// Fix: none.
	CodeRewritten Code = "rewritten"

	// CodeBehaviorDiffers means that Karpenter itself behaves differently on the
	// release, in a way that no setting can undo.
	//
	// Fix: check that the behaviour described suits your workloads.
	CodeBehaviorDiffers Code = "behavior-differs"

	// CodeClassCopied means that a pool got its own copy of its class, because
	// from 1.0 kubelet settings live on classes.
	//
	// Fix: none; give the class's pools the same settings to keep one class.
	CodeClassCopied Code = "class-copied"

	// CodeAssumed means that a manifest's meaning depends on something that was
	// not given, such as the release it was written for, so it was assumed.
	//
	// Fix: name the release that the manifest was written for, or write the value out.
	CodeAssumed Code = "assumed"

	// CodeMisread means that the release reads a value in another way than it
	// seems to be meant, such as a special selector key that it takes for a tag.
	//
	// Fix: use the spelling that the finding gives.
	CodeMisread Code = "misread"
)
