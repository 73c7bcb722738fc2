package karpkit

// Refusals by the API server. These mirror the release's CRDs exactly, and an
// error under one of them cannot be ignored.
const (
	// CodeAPINotServed means that the release does not serve the object's kind
	// and API version.
	//
	// Fix: migrate the object to the release, or name the release it is for.
	CodeAPINotServed Code = "api-not-served"

	// CodeUnknownField means that the release has no such field: it is
	// misspelt, misplaced, from another era or too new. On a release newer than
	// karpkit knows it is a warning.
	//
	// Fix: rename, move or remove the field, as the finding says.
	CodeUnknownField Code = "unknown-field"

	// CodeMissingField means that a required field is absent.
	//
	// Fix: set the field.
	CodeMissingField Code = "missing-field"

	// CodeWrongType means that a value is of the wrong type, often a number or
	// boolean where text belongs.
	//
	// Fix: write the type that the field takes; quote text that looks like a
	// number or a boolean.
	CodeWrongType Code = "wrong-type"

	// CodeInvalidValue means that a value is outside the choices, bounds or
	// pattern that the CRD allows.
	//
	// Fix: use a value that the finding lists or describes.
	CodeInvalidValue Code = "invalid-value"

	// CodeConflictingFields means that fields which are each valid break a rule
	// of the CRD together.
	//
	// Fix: remove or complete one of them, as the finding says.
	CodeConflictingFields Code = "conflicting-fields"

	// CodeRestrictedKey means that a label, requirement or tag key is reserved
	// for Kubernetes or Karpenter, or is not yet known to the release.
	//
	// Fix: use a key in a domain of your own, or a release that knows the key.
	CodeRestrictedKey Code = "restricted-key"

	// CodeInvalidMetadata means that an object's name, labels or annotations
	// break the rules that Kubernetes has for all objects.
	//
	// Fix: use a lower-case DNS name, and valid label keys and values.
	CodeInvalidMetadata Code = "invalid-metadata"

	// CodeImmutableField means that an update changes a field which the release
	// fixes when the object is created.
	//
	// Fix: keep the old value, or create the object under a new name and delete
	// the old one.
	CodeImmutableField Code = "immutable-field"
)

// Refusals by Karpenter's webhooks and controller. These are stricter than the
// CRD, and an error under one of them cannot be ignored.
const (
	// CodeWebhookRefuses means that the CRD accepts the value but the release's
	// admission webhook refuses it.
	//
	// Fix: change the field as the finding says.
	CodeWebhookRefuses Code = "webhook-refuses"

	// CodeControllerRefuses means that the object is admitted, but the
	// controller then cannot read it or marks it invalid, so no node launches.
	//
	// Fix: change the field as the finding says.
	CodeControllerRefuses Code = "controller-refuses"
)

// Gaps in the CRDs: what their rules set out to refuse, but let through.
const (
	// CodeMixedTerm means that a selector term has an id, or a security group's
	// name, beside other fields. They do not narrow it: the controller ignores
	// them, or for capacity reservations adds what they match.
	//
	// Fix: keep one of the fields, or give each its own term.
	CodeMixedTerm Code = "mixed-term"

	// CodeEmptyTerm means that a selector or one of its terms has only empty
	// fields, such as tags: {}. It does not narrow the search, so Karpenter may
	// use any subnet, security group or image that it can see.
	//
	// Fix: give it a tag, an ID or a name, or remove the term.
	CodeEmptyTerm Code = "empty-term"
)
