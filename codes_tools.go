package karpkit

// Findings about Helm values and about Karpenter's own Go types. No CRD checks these.
const (
	// CodeChartValueMissing means that the controller does not start, or nodes
	// do not launch, without a Helm value that was not given.
	//
	// Fix: give the setting that the finding names, or ignore this code if the
	// value reaches the chart in another way.
	CodeChartValueMissing Code = "chart-value-missing"

	// CodeChartValueInvalid means that the chart or the controller cannot work
	// with a setting.
	//
	// Fix: write it in the form that the finding describes.
	CodeChartValueInvalid Code = "chart-value-invalid"

	// CodeChartValueUnread means that the release's chart has no key for a
	// setting or a feature gate, so it was left out of the values.
	//
	// Fix: remove it, or target a release that reads it.
	CodeChartValueUnread Code = "chart-value-unread"

	// CodeWebhookNeeded means that the webhook is turned off although the target
	// relies on it to validate, default or convert objects.
	//
	// Fix: leave the webhook setting unset, and it is turned on where needed.
	CodeWebhookNeeded Code = "webhook-needed"

	// CodeGateTurnedOn means that the Helm values turn on a feature gate that the
	// target has off, because the config needs it.
	//
	// Fix: record the gate as on with Target.WithFeatureGate, so that rendering
	// knows of it too.
	CodeGateTurnedOn Code = "gate-turned-on"

	// CodeTypeCannotHold means that the Go types of the linked Karpenter modules
	// cannot hold an object or a field, or would send it with another meaning.
	//
	// Fix: render for the release of those modules, require newer ones, or apply
	// the unstructured objects.
	CodeTypeCannotHold Code = "type-cannot-hold"
)

// Findings about maintenance windows. No CRD checks these.
const (
	// CodeInvalidWindow means that maintenance windows, or their pace, cannot be
	// turned into budgets, as when a window has no days.
	//
	// Fix: correct the argument that the finding names.
	CodeInvalidWindow Code = "invalid-window"
)
