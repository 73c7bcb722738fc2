package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/karpkit/karpkit/internal/fixture"
)

func TestTableIsCurrent(t *testing.T) {
	want, err := generate(fixture.Path(t))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(want, fixture.Read(t, "../table_gen.go")) {
		t.Error("table_gen.go is stale: run go generate ./internal/release")
	}
}

func TestUnknownRuleIsNamed(t *testing.T) {
	const rule = "self.size() < 7"
	if _, err := interpret(rule); err == nil || !strings.Contains(err.Error(), rule) {
		t.Errorf("got %v, want an error that names the rule", err)
	}
}

func TestListsAreData(t *testing.T) {
	m, err := interpret("self.all(x,\n x in ['a', \"b\", 'a'])")
	if err != nil || m.rule != "RuleKeysIn" || !slices.Equal(m.args, []string{"a", "b"}) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestUnknownKeywordFails(t *testing.T) {
	if _, err := decodeStrictly(map[string]any{"type": "integer", "multipleOf": 2}); err == nil {
		t.Error("a keyword that the table cannot hold was dropped")
	}
}
