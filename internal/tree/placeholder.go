package tree

import (
	"strings"

	"github.com/karpkit/karpkit/internal/lazy"
)

// The forms that envsubst, Flux, Terraform, Kustomize and sed scripts fill in.
// A braced one may nest once, as in ${A:-${B}}.
var placeholder = lazy.Regexp{
	Pattern: `\$\{(?:[^{}\n]|\{[^{}\n]*\})+\}|\$\([^()\n]+\)|\$[A-Za-z_][A-Za-z0-9_]*|<<[A-Za-z_][\w.-]*>>`,
}

// HasPlaceholder reports whether s holds ${VAR}, $VAR, $(VAR) or <<VAR>>.
func HasPlaceholder(s string) bool {
	return mayHoldPlaceholder(s) && placeholder.Get().MatchString(s)
}

// Placeholders returns the start and end offsets of each placeholder in s.
func Placeholders(s string) [][]int {
	if !mayHoldPlaceholder(s) {
		return nil
	}
	return placeholder.Get().FindAllStringIndex(s, -1)
}

func mayHoldPlaceholder(s string) bool {
	return strings.IndexByte(s, '$') >= 0 || strings.Contains(s, "<<")
}
