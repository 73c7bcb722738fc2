// Package wire is the kit from which packages alpha, beta and v1 describe
// their objects. A description binds wire fields to spec fields once, and
// serves both to encode a spec and to decode an object.
package wire

import (
	"slices"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/tree"
)

// Problem is a finding at a spec path, before it is mapped to what the user wrote.
type Problem struct {
	Path         string
	Severity     karpkit.Severity
	Code         karpkit.Code
	Message, Fix string
}

// Link ties a spec path to its place in a wire object.
type Link struct {
	Path string
	// Node is the value or, if Absent names a key, its nearest written parent.
	Node   *tree.Node
	Absent string
}

// Opaque is a placeholder that a spec cannot hold, because it is not in a
// string. The spec has a stand-in at Path.
type Opaque struct {
	Link
	// Shaping is set if other fields depend on the value, so that it cannot
	// simply be copied to another API.
	Shaping bool
}

// Mapping is what one conversion learned of an object and its spec. It is not
// for concurrent use.
type Mapping struct {
	Root  *tree.Node
	Links []Link
	// Problems holds what could not be converted, or was on an assumption.
	Problems []Problem
	// Mistakes holds what a decoded object gets wrong even where it stands.
	Mistakes []Problem
	Opaque   []Opaque

	unknown []string
	index   *linkIndex
}

// Past this many unknown paths the whole object is, which keeps lookups short.
const mostUnknown = 500

// MarkUnknown keeps later rules from judging the value at the spec path.
func (m *Mapping) MarkUnknown(path string) {
	if len(m.unknown) >= mostUnknown {
		m.unknown, path = nil, ""
	}
	m.unknown = append(m.unknown, path)
}

// Known reports whether the value at the spec path, and all of its parts, can be trusted.
func (m *Mapping) Known(path string) bool {
	return !slices.ContainsFunc(m.unknown, func(unknown string) bool {
		return tree.PathWithin(path, unknown) || tree.PathWithin(unknown, path)
	})
}

// Written reports whether the object has the value at the spec path, rather
// than implying it.
func (m *Mapping) Written(path string) bool {
	link := m.Nearest(path)
	return link.Path != "" && link.Absent == ""
}

// Nearest returns the link of the spec path, or else of its nearest parent. Of
// two links for one path, the later wins.
func (m *Mapping) Nearest(path string) Link {
	best := Link{Node: m.Root}
	if index := m.indexed(); index != nil {
		if i, found := index.nearest(path); found {
			return m.Links[i]
		}
		return best
	}
	for _, link := range m.Links {
		if len(link.Path) >= len(best.Path) && tree.PathWithin(path, link.Path) {
			best = link
		}
	}
	return best
}

// SpecPath returns the spec path of a node or, if member is set, of that absent
// member of it. A node with no link of its own takes its parent's.
func (m *Mapping) SpecPath(node *tree.Node, member string) string {
	for node != nil {
		if i, found := m.linkOf(node, member); found {
			return m.Links[i].Path
		}
		if member == "" {
			node = node.Parent
		}
		member = ""
	}
	return ""
}
