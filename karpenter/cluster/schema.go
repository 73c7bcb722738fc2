package cluster

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
)

// liveSchema is a node of a schema that the server gave.
type liveSchema struct {
	Properties           map[string]*liveSchema
	Items                *liveSchema
	AdditionalProperties *openSchema
	Required             []string
	Enum                 []json.RawMessage
	Default              json.RawMessage
	Pattern              string
	MaxItems             int
	PreserveUnknown      bool                    `json:"x-kubernetes-preserve-unknown-fields"`
	Rules                []struct{ Rule string } `json:"x-kubernetes-validations"`
}

// openSchema is a schema that may be spelt as a boolean.
type openSchema struct{ liveSchema }

func (s *openSchema) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &s.PreserveUnknown) == nil {
		return nil
	}
	return json.Unmarshal(data, &s.liveSchema)
}

// unknownFields returns the members below n that the schema lacks.
func (s *liveSchema) unknownFields(n *tree.Node) []*tree.Node {
	if s == nil {
		return nil
	}
	var unknown []*tree.Node
	for _, item := range n.Items() {
		unknown = append(unknown, s.Items.unknownFields(item)...)
	}
	for _, member := range n.Members() {
		switch field := s.Properties[member.Key]; {
		case field != nil:
			unknown = append(unknown, field.unknownFields(member)...)
		case s.AdditionalProperties != nil:
			unknown = append(unknown, s.AdditionalProperties.unknownFields(member)...)
		case !s.PreserveUnknown && member.Kind != tree.Null:
			unknown = append(unknown, member)
		}
	}
	return unknown
}

func (s *liveSchema) spec() *liveSchema {
	if s == nil {
		return nil
	}
	return s.Properties["spec"]
}

// A trait is one fact about a schema that can be read alike from the server and
// from the release table, and that some releases differ in.
type trait struct {
	path   string
	aspect aspect
	value  string
}

type aspect uint8

const (
	hasField aspect = iota
	hasChoice
	hasDefault
	isRequired
	hasMaxItems
	takesProbe
	// These come from CEL rules, and must stay last.
	hasRule
	allowsLabel
	hasLaxWindowRule // 0.34.0 asks only that some budget have a whole window
)

// patternProbe tells apart the two patterns that a budget's duration has had.
const patternProbe = "1h30m"

type traits map[trait]bool

// liveTraits returns nil for a schema that is not known.
func liveTraits(root *liveSchema) traits {
	if root.spec() == nil {
		return nil
	}
	t := traits{}
	t.addLive("spec", root.spec())
	return t
}

func (t traits) addLive(path string, s *liveSchema) {
	if s == nil {
		return
	}
	var choices, labels []string
	for _, data := range s.Enum {
		choices = append(choices, strings.Trim(string(data), `"`))
	}
	for _, rule := range s.Rules {
		if strings.HasSuffix(path, ".budgets") && strings.HasPrefix(rule.Rule, "!") {
			t[trait{path, hasLaxWindowRule, ""}] = true
		}
		if _, listed, ok := strings.Cut(rule.Rule, " in ["); ok {
			listed, _, _ = strings.Cut(listed, "]")
			labels = append(labels, strings.FieldsFunc(listed, func(r rune) bool { return strings.ContainsRune(`"', `, r) })...)
		}
	}
	t.add(path, choices, labels, string(s.Default), s.MaxItems, len(s.Rules))
	if s.Pattern != "" && strings.HasSuffix(path, ".duration") {
		if matches, _ := regexp.MatchString(s.Pattern, patternProbe); matches {
			t[trait{path, takesProbe, ""}] = true
		}
	}
	for name, field := range s.Properties {
		t.addLive(path+"."+name, field)
		if slices.Contains(s.Required, name) {
			t[trait{path, isRequired, name}] = true
		}
	}
	t.addLive(path+"[]", s.Items)
	if s.AdditionalProperties != nil {
		t.addLive(path+"{}", &s.AdditionalProperties.liveSchema)
	}
}

func tableTraits(root *release.Schema) traits {
	t := traits{}
	t.addTable("spec", root.Member("spec"))
	return t
}

func (t traits) addTable(path string, s *release.Schema) {
	if s == nil {
		return
	}
	labels := slices.Concat(s.RuleArgs(release.RuleKarpenterDomain), s.RuleArgs(release.RuleAWSDomain))
	t.add(path, s.Enum, labels, s.Default, s.MaxItems, len(s.Rules))
	if strings.HasSuffix(path, ".duration") && s.Matches(patternProbe) {
		t[trait{path, takesProbe, ""}] = true
	}
	if s.HasRule(release.RuleWindowInSomeBudget) {
		t[trait{path, hasLaxWindowRule, ""}] = true
	}
	for _, field := range s.Properties {
		t.addTable(path+"."+field.Name, field.Schema)
		if field.Required {
			t[trait{path, isRequired, field.Name}] = true
		}
	}
	t.addTable(path+"[]", s.Items)
	t.addTable(path+"{}", s.Values)
}

func (t traits) add(path string, choices, labels []string, defaultJSON string, maxItems, rules int) {
	t[trait{path, hasField, ""}] = true
	for _, choice := range choices {
		t[trait{path, hasChoice, choice}] = true
	}
	for _, label := range labels {
		if strings.HasPrefix(label, "karpenter.") {
			t[trait{path, allowsLabel, label}] = true
		}
	}
	var value any
	if json.Unmarshal([]byte(defaultJSON), &value) == nil {
		canonical, _ := json.Marshal(value) // it came from JSON
		t[trait{path, hasDefault, string(canonical)}] = true
	}
	if maxItems > 0 {
		t[trait{path, hasMaxItems, strconv.Itoa(maxItems)}] = true
	}
	for i := range rules {
		t[trait{path, hasRule, strconv.Itoa(i)}] = true
	}
}

// distance counts the traits that only one of a live schema and a release's has.
func (t traits) distance(table traits) int {
	if t == nil {
		return 0
	}
	// Kubernetes before 1.25 drops the CEL rules of a CRD.
	distance, keepsRules := 0, false
	for trait := range t {
		keepsRules = keepsRules || trait.aspect == hasRule
		if !table[trait] {
			distance++
		}
	}
	for trait := range table {
		if !t[trait] && (keepsRules || trait.aspect < hasRule) {
			distance++
		}
	}
	return distance
}
