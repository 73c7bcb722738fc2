package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/karpkit/karpkit/karpenter"
)

// Changes prints each change with its values, effect, pools and reason.
func (p *Printer) Changes(changes []karpenter.Change) {
	for _, c := range changes {
		before, after := string(c.Old), string(c.New)
		what := c.Path
		switch {
		case c.Path != "":
		case absent(c.Old):
			what = "is added"
		case absent(c.New):
			what = "is deleted"
		}
		p.spans(span{bold, position(c.File, c.Line)}, span{effectStyle(c.Effect), string(c.Effect) + ":"},
			span{plain, " " + strings.TrimSpace(c.Object+" "+what)})
		if c.Path != "" || !absent(c.Old) && !absent(c.New) {
			before, after = shorten(before, after)
			p.detail("old", before)
			p.detail("new", after)
		}
		p.detail("pools", names(c.Pools))
		p.detail("why", c.Reason)
	}
}

func (p *Printer) detail(label, value string) {
	if value != "" {
		p.spans(span{faint, fmt.Sprintf("  %-7s", label+":")}, span{plain, value})
	}
}

func absent(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// shorten cuts long values, such as user data, around their first difference.
func shorten(before, after string) (string, string) {
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	column := utf8.RuneCountInString(before[:same]) + 1
	show := func(value string) string {
		if absent(json.RawMessage(value)) {
			return "(not set)"
		}
		shown, _ := excerpt([]rune(value), column)
		return shown
	}
	return show(before), show(after)
}

// names lists the first few pools; each has a line of its own from [Printer.Pools].
func names(pools []string) string {
	const most = 10
	switch {
	case len(pools) == 0:
		return "none"
	case len(pools) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(pools[:most], ", "), len(pools)-most)
	default:
		return strings.Join(pools, ", ")
	}
}

// Pools prints a line for each pool, with its file where two share a name.
func (p *Printer) Pools(pools []karpenter.PoolImpact) {
	uses := map[string]int{}
	for _, pool := range pools {
		uses[pool.Name]++
	}
	for _, pool := range pools {
		name, pace := pool.Name, pool.Pace
		if uses[name] > 1 && pool.File != "" {
			name += " (" + pool.File + ")"
		}
		if pace != "" {
			pace = "; pace: " + pace
		}
		p.spans(span{plain, "  pool " + name + ": "}, span{effectStyle(pool.Effect), string(pool.Effect)}, span{plain, pace})
	}
}

func effectStyle(effect karpenter.Effect) style {
	switch effect {
	case karpenter.Refused:
		return red
	case karpenter.KeepsNodes:
		return green
	default:
		return yellow
	}
}

// TallyChanges counts changes by effect: "3 changes (1 refused, 2 keeps-nodes)".
func TallyChanges(changes []karpenter.Change) string {
	if len(changes) == 0 {
		return "no changes"
	}
	counts := map[karpenter.Effect]int{}
	for _, c := range changes {
		counts[c.Effect]++
	}
	var parts []string
	for _, effect := range []karpenter.Effect{karpenter.Refused, karpenter.ReplacesNodes, karpenter.MayReplaceNodes, karpenter.KeepsNodes} {
		if n := counts[effect]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, effect))
		}
	}
	return Count(len(changes), "change") + " (" + strings.Join(parts, ", ") + ")"
}
