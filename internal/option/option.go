// Package option holds what the options of package karpenter set, so that the
// packages built on it can honour them too.
package option

import (
	"slices"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/versions"
)

// Set is the sum of a call's options.
type Set struct {
	AllowLoss, Strict, KeepOld bool
	Ignored                    []karpkit.Code
	// From is the release that manifests were written for, if it was given.
	From       versions.Target
	Identities []Identity
}

// Identity is a role or an instance profile for one class, or for any if Class is empty.
type Identity struct{ Class, Role, InstanceProfile string }

// Collect applies options in order.
func Collect[O ~func(*Set)](options []O) Set {
	var set Set
	for _, apply := range options {
		if apply != nil {
			apply(&set)
		}
	}
	return set
}

// Finish drops repeated and ignored findings, and makes warnings errors if asked to.
func (s Set) Finish(findings karpkit.Findings) karpkit.Findings {
	type identity struct {
		code                        karpkit.Code
		object, path, file, message string
		line, column                int
	}
	seen := make(map[identity]bool, len(findings))
	kept := make(karpkit.Findings, 0, len(findings))
	for _, f := range findings {
		id := identity{f.Code, f.Object, f.Path, f.File, f.Message, f.Line, f.Column}
		if seen[id] || slices.Contains(s.Ignored, f.Code) && (f.Severity != karpkit.SeverityError || !Binding(f.Code)) {
			continue
		}
		seen[id] = true
		if s.Strict && f.Severity == karpkit.SeverityWarning {
			f.Severity = karpkit.SeverityError
		}
		kept = append(kept, f)
	}
	return kept
}

// Binding reports whether an error with the code cannot be ignored, because
// Karpenter refuses the result or there is no result to go on with.
func Binding(code karpkit.Code) bool {
	switch code {
	case karpkit.CodeAPINotServed, karpkit.CodeUnknownField, karpkit.CodeMissingField, karpkit.CodeWrongType,
		karpkit.CodeInvalidValue, karpkit.CodeConflictingFields, karpkit.CodeRestrictedKey, karpkit.CodeInvalidMetadata,
		karpkit.CodeImmutableField, karpkit.CodeWebhookRefuses, karpkit.CodeControllerRefuses,
		karpkit.CodeSyntax, karpkit.CodeDuplicateKey, karpkit.CodeInputLimit, karpkit.CodeTemplate, karpkit.CodePlaceholder,
		karpkit.CodeInvalidTarget, karpkit.CodeUnsupported,
		karpkit.CodeNotInstalled, karpkit.CodeAutoMode, karpkit.CodePermissionMissing, karpkit.CodeCRDsOutdated, karpkit.CodeCRDsAhead,
		karpkit.CodeServerRefuses, karpkit.CodeFieldConflict, karpkit.CodeNodesReplaced, karpkit.CodeApplyIncomplete:
		return true
	default:
		return false
	}
}
