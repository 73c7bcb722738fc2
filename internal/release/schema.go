package release

import (
	"slices"
	"strings"

	"github.com/karpkit/karpkit/internal/tree"
)

// Kind is the type of value that a schema takes.
type Kind uint8

// The kinds.
const (
	KindAny Kind = iota
	KindObject
	KindList
	KindString
	KindTime // a string with an RFC 3339 time
	KindInt32
	KindInt64
	KindIntOrString
	KindBool
)

// Schema is one node of a CRD's schema. Schemas are shared and must not be
// changed. Every method accepts a nil schema, which stands for an absent field.
type Schema struct {
	Kind Kind
	// Properties holds an object's fields, sorted by name.
	Properties []Property
	// Items describes a list's items, and Values the values of an open map.
	Items, Values *Schema

	Enum []string
	// Default is JSON, or "" if there is none.
	Default  string
	Patterns []*Pattern

	Minimum, Maximum, MaxProperties Bound
	// These are 0 where there is no limit.
	MinLength, MaxLength, MinItems, MaxItems int
	// Unique is set on a list that takes no item twice.
	Unique bool
	// PreserveUnknown is set where the API server keeps fields that it does not know.
	PreserveUnknown bool

	// Rules holds the CEL rules.
	Rules []Validation
}

// Property is a field of an object.
type Property struct {
	Name     string
	Schema   *Schema
	Required bool
}

// Bound is an inclusive limit, if it is Set.
type Bound struct {
	Set   bool
	Value int64
}

// Member returns the schema of an object's field or an open map's value.
func (s *Schema) Member(name string) *Schema {
	if s == nil {
		return nil
	}
	for i := range s.Properties {
		if s.Properties[i].Name == name {
			return s.Properties[i].Schema
		}
	}
	return s.Values
}

// Lookup returns the schema at a path such as "spec.disruption.budgets[].reasons[]"
// or "spec.limits{}", or nil if there is none.
func (s *Schema) Lookup(path string) *Schema {
	for s != nil && path != "" {
		switch {
		case path[0] == '.':
			path = path[1:]
		case strings.HasPrefix(path, "[]"):
			s, path = s.Items, path[2:]
		case strings.HasPrefix(path, "{}"):
			s, path = s.Values, path[2:]
		default:
			end := 1 + strings.IndexAny(path[1:], ".[{")
			if end == 0 {
				end = len(path)
			}
			if s.Values != nil {
				return nil
			}
			s, path = s.Member(path[:end]), path[end:]
		}
	}
	return s
}

// Matches reports whether the field exists and text fits all of its patterns.
func (s *Schema) Matches(text string) bool {
	return s != nil && !slices.ContainsFunc(s.Patterns, func(p *Pattern) bool { return !p.Matches(text) })
}

// HasRule reports whether the schema carries the CEL rule.
func (s *Schema) HasRule(rule Rule) bool {
	return s != nil && slices.ContainsFunc(s.Rules, func(v Validation) bool { return v.Rule == rule })
}

// RuleArgs returns the arguments of every use of the rule on the schema, such
// as all refused tag keys for [RuleTagKeyNot].
func (s *Schema) RuleArgs(rule Rule) []string {
	if s == nil {
		return nil
	}
	var args []string
	for _, v := range s.Rules {
		if v.Rule == rule {
			args = append(args, v.Args...)
		}
	}
	return args
}

// WithDefaults returns a copy of n as the API server defaults it: null members
// are dropped and absent ones take their defaults. Added nodes have no Source.
func (s *Schema) WithDefaults(n *tree.Node) *tree.Node {
	n = n.Clone()
	s.fill(n)
	return n
}

func (s *Schema) fill(n *tree.Node) {
	if s == nil || n == nil {
		return
	}
	for _, item := range n.Items() {
		s.Items.fill(item)
	}
	if n.Kind != tree.Map {
		return
	}
	n.Children = slices.DeleteFunc(n.Children, func(member *tree.Node) bool {
		return member.Kind == tree.Null && s.Member(member.Key) != nil
	})
	for _, p := range s.Properties {
		if p.Schema.Default != "" && n.Get(p.Name) == nil {
			if value, err := tree.FromJSON([]byte(p.Schema.Default)); err == nil {
				n.Add(p.Name, value)
			}
		}
	}
	for _, member := range n.Children {
		s.Member(member.Key).fill(member)
	}
}
