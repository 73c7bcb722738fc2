package karpenter

import (
	"encoding/json"
	"slices"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/input"
	"github.com/karpkit/karpkit/internal/option"
	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/versions"
)

// Input is one side of a [Diff]: a [Config] or a *[Manifests].
type Input interface {
	Validate(target versions.Target, options ...Option) (karpkit.Findings, error)

	// wireObjects returns the objects that would be applied, and what keeps
	// any from being there.
	wireObjects(target versions.Target, options option.Set) (*input.Set, karpkit.Findings)
}

// Effect is what a change does to running nodes.
type Effect string

// The effects.
const (
	// KeepsNodes means that the change itself replaces no node.
	KeepsNodes Effect = "keeps-nodes"
	// MayReplaceNodes means that it depends on the nodes, or on something else
	// that the input does not show. [Change.Reason] says which would go.
	MayReplaceNodes Effect = "may-replace-nodes"
	// ReplacesNodes means that every node of the pools is replaced or removed.
	ReplacesNodes Effect = "replaces-nodes"
	// Refused means that the API server does not allow the change.
	Refused Effect = "refused"
)

// Comparison is what [Diff] gives.
type Comparison struct {
	// Changes is never nil. It follows the order of the new side's objects,
	// and then has those that were deleted.
	Changes []Change `json:"changes"`
	// Pools holds the pools that a change bears on, sorted by name. It is never nil.
	Pools    []PoolImpact     `json:"pools"`
	Findings karpkit.Findings `json:"findings"`
}

// Change is one field that differs, or one object that was added or deleted.
type Change struct {
	// Object is the kind and name, such as "NodePool/default".
	Object string `json:"object"`
	// Path is the field in the manifest, for a [Config] too. It is "" for a
	// whole object.
	Path string `json:"path"`
	// Old and New are the values after defaults, or JSON's null if absent.
	Old    json.RawMessage `json:"old"`
	New    json.RawMessage `json:"new"`
	Effect Effect          `json:"effect"`
	// Pools holds the sorted names of the pools affected. It is never nil, and
	// changes to one object share it.
	Pools []string `json:"pools"`
	// Reason says why the change has its effect and, for [MayReplaceNodes],
	// which nodes would go. Its wording may change.
	Reason string `json:"reason"`
	// File and Line locate the change if it was parsed: on the new side, but
	// for an object that was deleted.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// PoolImpact is what all of the changes together do to one pool.
type PoolImpact struct {
	_ [0]func()

	Name string `json:"name"`
	// Effect is the gravest effect of any change on the pool.
	Effect Effect `json:"effect"`
	// Pace says in words how fast the pool's budgets let drifted nodes go or,
	// for a deleted pool, that budgets do not apply.
	Pace string `json:"pace"`
	// File is where the pool is, if it was parsed. It tells apart pools of one
	// name in several clusters' folders.
	File string `json:"file,omitempty"`
}

// ReplacesNodes reports whether any change replaces nodes, or may.
func (c *Comparison) ReplacesNodes() bool {
	return c != nil && slices.ContainsFunc(c.Changes, func(change Change) bool {
		return change.Effect == ReplacesNodes || change.Effect == MayReplaceNodes
	})
}

// Diff says what applying after in place of before does to running nodes.
func Diff(before, after Input, target versions.Target, options ...Option) (*Comparison, error) {
	c := &Comparison{Changes: []Change{}, Pools: []PoolImpact{}, Findings: karpkit.Findings{{
		Severity: karpkit.SeverityError, Code: karpkit.CodeUnsupported, Message: "comparing is not available yet", Fix: "update karpkit",
	}}}
	return c, c.Findings.Err()
}

func (m *Manifests) wireObjects(versions.Target, option.Set) (*input.Set, karpkit.Findings) {
	return m.objects(), m.objects().Findings
}

func (c Config) wireObjects(target versions.Target, options option.Set) (*input.Set, karpkit.Findings) {
	objects, findings := c.check(target, options)
	roots := make([]*tree.Node, len(objects))
	for i, o := range objects {
		roots[i] = o.Root
	}
	return input.FromTrees(roots), findings
}
