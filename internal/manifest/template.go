package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/lazy"
	"github.com/karpkit/karpkit/internal/tree"
)

var (
	action = lazy.Regexp{Pattern: `\{\{.*\}\}`}
	// helmAction is one that no controller would fill in from an annotation.
	helmAction = lazy.Regexp{Pattern: `\{\{[^}]*(\.(Values|Release|Chart)\b|\b(include|tpl) )`}
	// bareAction is one where a line, key, item or value starts, or the control
	// line of a Jinja or Terraform template.
	bareAction  = lazy.Regexp{Pattern: `^\s*(?:(?:- +)*(?:[^\s"'#][^"'#]*?:\s+)?(?:\[\s*)?|"[^"]*":\s*)(\{\{)|^\s*(\{%|%\{)`}
	blockHeader = lazy.Regexp{Pattern: `^(\s*(?:- +)*)(.*:\s+)?[|>][-+\d]{0,2}\s*(#.*)?$`}
)

func templateAt(at position) *problem {
	return &problem{
		position: at, code: karpkit.CodeTemplate,
		message: "the file is a template, not a manifest",
		fix:     "render it first, as with helm template, and pass the output",
	}
}

// findTemplateSyntax looks in a document that does not parse for an action
// outside comments and strings, or for any on the line at fault.
func findTemplateSyntax(body []byte, firstLine, faultyLine int) *problem {
	if !bytes.Contains(body, []byte("{{")) && !bytes.Contains(body, []byte("{%")) && !bytes.Contains(body, []byte("%{")) {
		return nil
	}
	blockParent := -1 // the indentation of the key of the block scalar we are in
	for l := range lines(body) {
		kind, number := classify(l.text), firstLine+l.number-1
		if kind == lineBlank || blockParent >= 0 && indentation(l.text) > blockParent {
			continue
		}
		if blockParent = -1; kind == lineComment {
			continue
		}
		at := func(offset int) *problem { return templateAt(position{number, utf8.RuneCount(l.text[:offset]) + 1}) }
		if m := bareAction.Get().FindSubmatchIndex(l.text); m != nil {
			return at(max(m[2], m[4]))
		}
		code, _, _ := bytes.Cut(l.text, []byte(" #"))
		if m := action.Get().FindIndex(code); m != nil && (number == faultyLine || helmAction.Get().Match(code)) {
			return at(m[0])
		}
		if m := blockHeader.Get().FindSubmatchIndex(l.text); m != nil {
			if blockParent = m[3]; m[4] < 0 {
				blockParent = indentation(l.text)
			}
		}
	}
	return nil
}

// findTemplate looks for actions in a document that parses. In strings they
// count only in Karpenter's objects, since many others hold templates of their own.
func (d *Document) findTemplate(bare *yaml.Node) *problem {
	if bare != nil {
		return templateAt(positionOf(bare))
	}
	var found *problem
	for _, object := range d.Objects {
		if !object.isKarpenter() {
			continue
		}
		object.Root.Walk(func(n *tree.Node) bool {
			switch {
			case found != nil, n.Key == "userData", n.Key == "status", n.Key == "managedFields", strings.HasSuffix(n.Key, "/last-applied-configuration"):
				return false
			case holdsAction(n, n.Key):
				found = templateAt(positionOf(n.KeySource))
			case holdsAction(n, n.Str()):
				found = templateAt(positionOf(n.Source))
			}
			return true
		})
	}
	return found
}

func holdsAction(n *tree.Node, s string) bool {
	switch {
	case !strings.Contains(s, "{{"):
		return false
	case n.Parent != nil && n.Parent.Key == "annotations":
		return helmAction.Get().MatchString(s)
	default:
		return action.Get().MatchString(s)
	}
}

func (o *Object) isKarpenter() bool {
	switch o.Kind {
	case "NodePool", "EC2NodeClass", "Provisioner", "AWSNodeTemplate":
		if strings.Contains(o.APIVersion, "{{") {
			return true
		}
	}
	return strings.HasPrefix(o.APIVersion, "karpenter.")
}
