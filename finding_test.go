package karpkit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/karpkit/karpkit"
)

func TestFindingString(t *testing.T) {
	for want, f := range map[string]karpkit.Finding{
		"error: m [c]":             {},
		"a.yaml: error: m [c]":     {File: "a.yaml"},
		"a.yaml:3: error: m [c]":   {File: "a.yaml", Line: 3},
		"error: NodePool/a: m [c]": {Object: "NodePool/a", Line: 3},
		"error: Weight: m [c]":     {Path: "Weight"},
		"a.yaml:3:5: error: NodePool/a spec.weight: m [c] (fix: f)": {
			File: "a.yaml", Line: 3, Column: 5, Object: "NodePool/a", Path: "spec.weight", Fix: "f",
		},
	} {
		if f.Severity, f.Code, f.Message = karpkit.SeverityError, "c", "m"; f.String() != want {
			t.Errorf("got %q, want %q", f, want)
		}
	}
}

func TestFindingStringIsOnePrintableLine(t *testing.T) {
	const controls = "\n\r\x1b\x00\u202e"
	f := karpkit.Finding{File: controls, Object: controls, Path: controls, Message: controls + "é", Fix: controls}
	if got := f.String(); strings.ContainsAny(got, controls) || !strings.Contains(got, "é") {
		t.Errorf("got %q", got)
	}
}

func TestFindingJSON(t *testing.T) {
	got, err := json.Marshal(karpkit.Findings{
		{Severity: karpkit.SeverityInfo, Code: "c", Message: "m"},
		{Severity: karpkit.SeverityWarning, Code: "c", Object: "o", Path: "p", File: "f", Line: 1, Column: 2, Message: "m", Fix: "x"},
	})
	const want = `[{"severity":"info","code":"c","message":"m"},` +
		`{"severity":"warning","code":"c","object":"o","path":"p","file":"f","line":1,"column":2,"message":"m","fix":"x"}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestErrIsNilWithoutErrors(t *testing.T) {
	for _, findings := range []karpkit.Findings{nil, {{Severity: karpkit.SeverityWarning}, {Severity: karpkit.SeverityInfo}}} {
		if err := findings.Err(); err != nil {
			t.Errorf("%d findings give the error %#v", len(findings), err)
		}
	}
}

// The error of a call holds its error findings, however it is wrapped.
func ExampleFindings() {
	findings := karpkit.Findings{
		{Severity: karpkit.SeverityInfo, Code: karpkit.CodeRewritten, Message: "Gte 5 was written as Gt 4"},
		{Severity: karpkit.SeverityError, Code: karpkit.CodeInvalidValue, Object: "NodePool/default", Path: "Weight", Message: "weight is out of range"},
		{Severity: karpkit.SeverityError, Code: karpkit.CodeMissingField, Object: "NodePool/batch", Path: "Class.Name", Message: "the pool names no class"},
	}
	err := fmt.Errorf("rendering: %w", findings.Err())

	var failures karpkit.Findings
	if errors.As(err, &failures) {
		fmt.Println(failures)
		fmt.Println(failures.Has(karpkit.CodeMissingField), failures.Has(karpkit.CodeRewritten))
	}
	// Output:
	// error: NodePool/default Weight: weight is out of range [invalid-value]
	// error: NodePool/batch Class.Name: the pool names no class [missing-field]
	// true false
}
