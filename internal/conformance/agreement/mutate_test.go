package agreement

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/karpkit/karpkit/internal/tree"
)

// A mutant is one change to one node of a sample.
type mutant struct {
	name   string
	sample *tree.Node
	target *tree.Node
	change func(*tree.Node)
	// context is all that the schema says about the node and above it.
	context string
	// single is set if the change is one mistake at most.
	single bool
}

// build returns a copy of the sample with the changes made.
func build(mutants ...mutant) *tree.Node {
	root := mutants[0].sample.Clone()
	targets := make([]*tree.Node, len(mutants))
	for i, m := range mutants {
		targets[i] = counterpart(m.target, root)
	}
	for i, m := range mutants {
		m.change(targets[i])
	}
	// JSON settles repeated keys and parent links.
	result, err := tree.FromValue(root.Object())
	if err != nil {
		panic(err)
	}
	return result
}

func counterpart(n, root *tree.Node) *tree.Node {
	if n.Parent == nil {
		return root
	}
	return counterpart(n.Parent, root).Children[slices.Index(n.Parent.Children, n)]
}

func set(to *tree.Node) func(*tree.Node) {
	return func(n *tree.Node) { n.Kind, n.Text, n.Children = to.Kind, to.Text, to.Clone().Children }
}

type mutator struct {
	// donors holds, by place, the members that any sample has there.
	donors  map[string][]*tree.Node
	sample  *tree.Node
	mutants []mutant
}

func mutate(samples []*tree.Node, s *props) []mutant {
	m := mutator{donors: map[string][]*tree.Node{}}
	for _, sample := range samples {
		sample.Walk(func(n *tree.Node) bool {
			for _, member := range n.Members() {
				if !slices.ContainsFunc(m.donors[place(n)], func(d *tree.Node) bool { return d.Key == member.Key }) {
					m.donors[place(n)] = append(m.donors[place(n)], member)
				}
			}
			return true
		})
	}
	for _, m.sample = range samples {
		for _, top := range []string{"metadata", "spec"} {
			m.visit(m.sample.Get(top), child(s, top), fmt.Sprint(s.Required))
		}
	}
	return m.mutants
}

func (m *mutator) visit(n *tree.Node, s *props, context string) {
	if s == nil {
		s = &props{}
	}
	own := *s
	own.Description, own.Properties, own.Items, own.AdditionalProperties = "", nil, nil, nil
	keywords, _ := json.Marshal(own)
	context += string(keywords)
	prefix := m.sample.Get("metadata", "name").Str() + " " + n.Path() + ": "
	add := func(name string, single bool, change func(*tree.Node)) {
		m.mutants = append(m.mutants, mutant{prefix + name, m.sample, n, change, context, single})
	}

	anyNode(n, add)
	switch n.Kind {
	case tree.String:
		texts(n, add)
	case tree.Int:
		numbers(s, add)
	case tree.List:
		lists(n, s, add)
	case tree.Map:
		m.maps(n, s, add)
	}
	for _, member := range n.Children {
		m.visit(member, child(s, member.Key), context)
	}
}

type adder func(name string, single bool, change func(*tree.Node))

func anyNode(n *tree.Node, add adder) {
	add("drop", true, func(n *tree.Node) {
		n.Parent.Children = slices.DeleteFunc(n.Parent.Children, func(m *tree.Node) bool { return m == n })
	})
	if n.Key != "" {
		add("misspell", true, func(n *tree.Node) { n.Key += "x" })
	}
	for _, value := range []string{`null`, `"text"`, `7`, `0.5`, `true`, `[]`, `{}`} {
		to, _ := tree.FromJSON([]byte(value))
		add("set to "+value, to.Kind != n.Kind, set(to))
	}
}

func texts(n *tree.Node, add adder) {
	field := n
	if n.Key == "" {
		field = n.Parent
	}
	parent := field.Parent
	if parent.Key == "" && parent.Parent != nil {
		parent = parent.Parent
	}
	for _, text := range slices.Concat([]string{"", "a b", n.Text + " "}, values(parent.Key, field.Key)) {
		// An alias can be malformed and of the wrong family at once.
		add("set to "+strconv.Quote(text), n.Key != "alias", set(tree.NewString(text)))
	}
}

func numbers(s *props, add adder) {
	tries := []int64{-1, 0, 1, 3, 80, 85, math.MaxInt32, math.MaxInt32 + 1, math.MinInt32 - 1, math.MaxInt64}
	for _, bound := range []*float64{s.Minimum, s.Maximum} {
		if bound != nil {
			tries = append(tries, int64(*bound)-1, int64(*bound), int64(*bound)+1)
		}
	}
	for _, i := range tries {
		add(fmt.Sprint("set to ", i), true, set(tree.NewInt(i)))
	}
	add("set to 1e19", true, set(&tree.Node{Kind: tree.Float, Text: "1e19"}))
}

func lists(n *tree.Node, s *props, add adder) {
	if len(n.Children) == 0 {
		return
	}
	sizes := []int{len(n.Children) + 1}
	if s.MaxItems != nil {
		sizes = append(sizes, int(*s.MaxItems), int(*s.MaxItems)+1)
	}
	for _, item := range n.Children {
		for _, size := range sizes {
			add(fmt.Sprint("fill to ", size, " with ", item.Path()), false, func(n *tree.Node) {
				for n.Kind == tree.List && len(n.Children) < size {
					n.Add("", item.Clone())
				}
			})
		}
	}
}

func (m *mutator) maps(n *tree.Node, s *props, add adder) {
	put := func(key string, value *tree.Node) func(*tree.Node) {
		return func(n *tree.Node) { n.Add(key, value.Clone()) }
	}
	add("add a null stranger", true, put("stranger", &tree.Node{}))
	for _, donor := range m.donors[place(n)] {
		if n.Get(donor.Key) != nil {
			continue
		}
		add("add "+donor.Key, false, put(donor.Key, donor))
		if n.Key == "" {
			// Some rules on terms fire only if every term breaks them.
			add("add "+donor.Key+", alone", false, func(n *tree.Node) {
				put(donor.Key, donor)(n)
				n.Parent.Children = []*tree.Node{n}
			})
		}
	}
	if n.Key == "" {
		add("keep alone", true, func(n *tree.Node) { n.Parent.Children = []*tree.Node{n} })
		for _, member := range n.Children {
			add("keep alone, without "+member.Key, false, func(n *tree.Node) {
				n.Children = slices.DeleteFunc(n.Children, func(m *tree.Node) bool { return m.Key == member.Key })
				n.Parent.Children = []*tree.Node{n}
			})
		}
	}
	if s.Properties != nil || len(n.Children) == 0 {
		return
	}
	for _, key := range append([]string{"", "a b"}, keys(n.Key)...) {
		add("add key "+strconv.Quote(key), true, put(key, n.Children[0]))
	}
	if s.MaxProperties != nil {
		for extra := range 2 {
			add(fmt.Sprint("fill to the limit plus ", extra), true, func(n *tree.Node) {
				for len(n.Children) < int(*s.MaxProperties)+extra {
					n.Add(fmt.Sprint("key", len(n.Children)), tree.NewString("a"))
				}
			})
		}
	}
}
