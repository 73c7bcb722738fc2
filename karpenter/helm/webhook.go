package helm

import (
	"fmt"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/versions"
)

// webhookPort is the default of both charts.
const webhookPort = 8443

// webhook writes the choice out in both charts, because they must agree.
func (b *builder) webhook(controller, crds Chart) {
	wanted, on := b.settings.Webhook, release.Version(b.release).WebhookOn()
	if b.release.Before(0, 32, 0) || b.release.AtLeast(1, 1, 0) {
		if wanted != nil && *wanted != on {
			state := "has no webhook"
			if on {
				state = "always runs its webhook"
			}
			b.report(karpkit.SeverityWarning, karpkit.CodeChartValueUnread, "Webhook",
				fmt.Sprintf("Karpenter %s %s, so the setting is left out", b.release, state), "leave Webhook unset")
		}
		return
	}
	severity, without := b.withoutWebhook()
	on = on || without != ""
	if wanted != nil {
		on = *wanted
	}
	if !on && without != "" {
		b.report(severity, karpkit.CodeWebhookNeeded, "Webhook", "with the webhook off, "+without, "leave Webhook unset")
	}
	set(controller.Values, on, "webhook", "enabled")
	// The CRD chart's webhook values came with the v1 schema.
	if !release.Version(b.release).DefinesV1() {
		return
	}
	set(crds.Values, on, "webhook", "enabled")
	if on {
		set(crds.Values, controller.ReleaseName, "webhook", "serviceName")
		set(crds.Values, controller.Namespace, "webhook", "serviceNamespace") // some charts default to kube-system
		set(crds.Values, int64(webhookPort), "webhook", "port")
	}
}

// withoutWebhook says what goes wrong on the target if the webhook is off.
func (b *builder) withoutWebhook() (karpkit.Severity, string) {
	switch kubernetes := b.target.Kubernetes(); {
	case b.release.AtLeast(1, 0, 0) && b.target.API() == versions.Beta:
		return karpkit.SeverityError, "v1beta1 objects are not converted to v1, which the controller reads"
	case b.target.API() == versions.Alpha:
		return karpkit.SeverityWarning, "Provisioners are neither validated nor given their defaults"
	case b.release.Before(1, 0, 0) && !kubernetes.IsZero() && kubernetes.Before(1, 25, 0):
		return karpkit.SeverityWarning, "most rules go unchecked, because Kubernetes " + kubernetes.MinorString() + " does not run a CRD's validation rules"
	default:
		return "", ""
	}
}
