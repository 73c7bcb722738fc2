package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/karpkit/karpkit/versions"
)

// Releases prints some of all the releases as a table, with one row for each
// unbroken run that shares an API and Kubernetes versions.
func (p *Printer) Releases(releases, all []versions.Release) {
	if len(releases) == 0 {
		return
	}
	const row = "%-19s %-8s %s"
	p.spans(span{bold, fmt.Sprintf(row, "KARPENTER", "API", "KUBERNETES")})
	for _, run := range runs(releases, all, func(r versions.Release) string { return string(r.API) + kubernetesRange(r) }) {
		p.Line(row, releaseRange(run), run[0].API, kubernetesRange(run[0]))
	}
	heading := "Upstream warns against:"
	for _, run := range runs(releases, all, func(r versions.Release) string { return r.Warning }) {
		if run[0].Warning == "" {
			continue
		}
		if heading != "" {
			p.Line("")
			p.spans(span{yellow, heading})
			heading = ""
		}
		p.Line("  %s: %s", releaseRange(run), run[0].Warning)
	}
}

// runs groups releases that share a key and are neighbours in all.
func runs(releases, all []versions.Release, key func(versions.Release) string) [][]versions.Release {
	index := make(map[versions.Version]int, len(all))
	for i, r := range all {
		index[r.Version] = i
	}
	var groups [][]versions.Release
	start := 0
	for i, r := range releases {
		if next := i + 1; next == len(releases) || key(releases[next]) != key(r) || index[releases[next].Version] != index[r.Version]+1 {
			groups, start = append(groups, releases[start:next]), next
		}
	}
	return groups
}

func releaseRange(run []versions.Release) string {
	if len(run) == 1 {
		return run[0].Version.String()
	}
	return run[0].Version.String() + " to " + run[len(run)-1].Version.String()
}

func kubernetesRange(r versions.Release) string {
	return r.MinKubernetes.MinorString() + " to " + r.MaxKubernetes.MinorString()
}

// Upgrade prints the way from one release to another.
func (p *Printer) Upgrade(u versions.Upgrade) {
	if len(u.Stops) == 0 {
		p.Line("%s is the same release as %s: there is nothing to do.", u.To, u.From)
		return
	}
	p.spans(span{bold, fmt.Sprintf("From Karpenter %s to %s", u.From, u.To)})
	p.bullets(u.Notes)
	for i, stop := range u.Stops {
		p.Line("")
		p.spans(span{bold, fmt.Sprintf("%d. %s", i+1, stop.Release)}, span{plain, " (" + purpose(stop, u) + ")"})
		p.bullets(stop.Steps)
	}
	if len(u.Permissions) > 0 {
		p.Line("")
		p.spans(span{bold, "IAM actions to grant the controller"})
	}
	for _, permission := range u.Permissions {
		when := ""
		if permission.When != "" {
			when = "if " + permission.When
		}
		p.Line("  - before %s: %s (%s)", permission.Release, strings.Join(permission.Actions, ", "), cmp.Or(when, "always"))
	}
}

func purpose(stop versions.Stop, u versions.Upgrade) string {
	switch {
	case stop.Release == u.From:
		return "before leaving"
	case stop.Release == u.To:
		return "destination"
	case stop.Required:
		return "required stop"
	default:
		return "advised stop"
	}
}

func (p *Printer) bullets(items []string) {
	for _, item := range items {
		p.Line("  - %s", item)
	}
}
