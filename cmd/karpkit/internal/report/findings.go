package report

import (
	"fmt"
	"strings"

	"github.com/karpkit/karpkit"
)

// Findings prints findings with their lines from sources, which holds files by
// name. Unless verbose, the infos on one topic are folded into one line.
func (p *Printer) Findings(findings karpkit.Findings, sources map[string][]byte, verbose bool) {
	infos := map[topic]int{}
	for _, f := range findings.WithSeverity(karpkit.SeverityInfo) {
		infos[topicOf(f)]++
	}
	folded, quotes := map[topic]bool{}, newQuoter(sources)
	for _, f := range findings {
		if f.Severity == karpkit.SeverityInfo && infos[topicOf(f)] > 1 && !verbose {
			if !folded[topicOf(f)] {
				p.heading(f, subject(f), fmt.Sprintf(" (and %d more; --verbose shows them)", infos[topicOf(f)]-1))
			}
			folded[topicOf(f)] = true
			continue
		}
		p.finding(f, quotes.line(f.File, f.Line))
	}
}

// A topic is what infos must share to be repeats of each other.
type topic struct {
	code karpkit.Code
	news string
}

// topicOf keeps changes of behaviour and kinds of rewrite apart, since each is
// news of its own, and a migration that has been written does not repeat it.
func topicOf(f karpkit.Finding) topic {
	switch f.Code {
	case karpkit.CodeBehaviorDiffers:
		return topic{f.Code, f.Message}
	case karpkit.CodeRewritten:
		return topic{f.Code, f.Fix}
	default:
		return topic{code: f.Code}
	}
}

func (p *Printer) finding(f karpkit.Finding, line []rune) {
	if line == nil {
		p.heading(f, subject(f), "")
	} else {
		p.heading(f, "", "")
		shown, indent := excerpt(line, f.Column)
		number := fmt.Sprintf("%5d", f.Line)
		p.spans(span{faint, number + " | "}, span{plain, shown})
		p.spans(span{faint, strings.Repeat(" ", len(number)) + " | "},
			span{severityStyle(f.Severity), strings.Repeat(" ", indent) + "^"},
			span{plain, strings.TrimRight(" "+subject(f), " ")})
	}
	if f.Fix != "" {
		p.spans(span{green, "  fix: "}, span{plain, f.Fix})
	}
}

func (p *Printer) heading(f karpkit.Finding, subject, remark string) {
	if subject != "" {
		subject += ": "
	}
	p.spans(span{bold, position(f.File, f.Line, f.Column)}, span{severityStyle(f.Severity), string(f.Severity) + ":"},
		span{plain, " " + subject + f.Message}, span{faint, remark + " [" + string(f.Code) + "]"})
}

func subject(f karpkit.Finding) string { return strings.Trim(f.Object+" "+f.Path, " ") }

func severityStyle(severity karpkit.Severity) style {
	switch severity {
	case karpkit.SeverityError:
		return red
	case karpkit.SeverityWarning:
		return yellow
	default:
		return cyan
	}
}

// Tally counts findings by severity: "1 error, 2 warnings", or "no findings".
func Tally(findings karpkit.Findings) string {
	var parts []string
	for _, severity := range []karpkit.Severity{karpkit.SeverityError, karpkit.SeverityWarning, karpkit.SeverityInfo} {
		if n := len(findings.WithSeverity(severity)); n > 0 {
			parts = append(parts, Count(n, string(severity)))
		}
	}
	if len(parts) == 0 {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}
