package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/input"
	"github.com/karpkit/karpkit/internal/manifest"
	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/internal/tree"
)

// Patches are never rewritten: one says nothing of the fields that it leaves
// out, so it has no meaning of its own to keep.

// patch is a patch of pools or classes, as it bears on the migration.
type patch struct {
	*migration
	// to is the type that it must now fit.
	to       release.Type
	severity karpkit.Severity
	// locate makes a finding at a node of its body.
	locate func(at *tree.Node) karpkit.Finding
}

func (m *migration) checkPatches() {
	for _, k := range m.set.Patches.Kustomizations {
		owner := asObject(k.Object)
		for _, p := range k.Patches {
			m.checkPatch(owner, p.Target.Node, p.Body, nil)
		}
		for _, replacement := range k.Object.Root.Get("replacements").Items() {
			m.checkFieldPaths(owner, replacement.Get("source"), replacement.Get("source", "fieldPath"))
			for _, target := range replacement.Get("targets").Items() {
				m.checkFieldPaths(owner, target.Get("select"), target.Get("fieldPaths").Items()...)
			}
		}
	}
	for _, o := range m.set.Others {
		if o.Kind == "Kustomization" && strings.HasPrefix(o.APIVersion, "kustomize.toolkit.fluxcd.io/") {
			for _, p := range o.Root.Get("spec", "patches").Items() {
				m.checkPatch(o, p.Get("target"), manifest.Read(o.File, []byte(p.Get("patch").Str())), p.Get("patch"))
			}
		}
	}
}

func asObject(parsed *manifest.Object) *input.Object {
	return &input.Object{Root: parsed.Root, Kind: cmp.Or(parsed.Kind, "Kustomization"), Name: parsed.Name, File: parsed.Document.File.Name}
}

func locator(o *input.Object) func(*tree.Node) karpkit.Finding {
	return func(at *tree.Node) karpkit.Finding { return o.Finding(at, "", "", "", "") }
}

// patchOf returns the patch for a kind of a group, or nil if that is not a pool or class.
func (m *migration) patchOf(group, kind string, o *input.Object) *patch {
	for _, t := range release.Types() {
		if t.Kind() == kind && (group == "" || strings.HasPrefix(t.APIVersion(), group+"/")) {
			p := &patch{m, m.targetType(t.Role), karpkit.SeverityError, locator(o)}
			// Beside kept objects the patch still applies, but not to the new ones.
			if m.options.KeepOld && kind != p.to.Kind() {
				p.severity = karpkit.SeverityWarning
			}
			return p
		}
	}
	return nil
}

// checkPatch checks one entry of owner. If the body's positions are not in
// owner's file, its findings go at text.
func (m *migration) checkPatch(owner *input.Object, target *tree.Node, body *manifest.File, text *tree.Node) {
	targeted := m.checkTarget(owner, target)
	if body == nil {
		return
	}
	for _, document := range body.Documents {
		o := &input.Object{Root: document.Root, Kind: owner.Kind, Name: owner.Name, File: body.Name}
		apiVersion, kind := document.Root.Get("apiVersion"), document.Root.Get("kind")
		group, _, _ := strings.Cut(apiVersion.Str(), "/")
		if kind != nil {
			o.Kind, o.Name = kind.Str(), document.Root.Get("metadata", "name").Str()
		}
		own := m.patchOf(group, kind.Str(), o)
		if own == nil && targeted == nil {
			continue
		}
		p := *cmp.Or(own, targeted)
		if p.locate = locator(o); text != nil {
			p.locate = func(*tree.Node) karpkit.Finding { return locator(owner)(text) }
		}
		if own != nil && apiVersion.Str() != p.to.APIVersion() {
			p.stale(apiVersion, fmt.Sprintf("the patch is for %s %s", o.Kind, apiVersion.Str()),
				fmt.Sprintf("write apiVersion: %s and kind: %s", p.to.APIVersion(), p.to.Kind()))
		}
		p.checkValue("", document.Root)
		for _, operation := range document.Root.Items() {
			p.checkOperation(operation)
		}
	}
}

// checkTarget returns the patch that a selector is for, or nil.
func (m *migration) checkTarget(owner *input.Object, target *tree.Node) *patch {
	kind, version := target.Get("kind"), target.Get("version")
	p := m.patchOf(target.Get("group").Str(), kind.Str(), owner)
	if p == nil {
		return nil
	}
	group, newVersion, _ := strings.Cut(p.to.APIVersion(), "/")
	fix := fmt.Sprintf("write group: %s, version: %s and kind: %s", group, newVersion, p.to.Kind())
	if kind.Str() != p.to.Kind() {
		p.stale(kind, "the patch's target is a "+kind.Str(), fix)
	} else if version != nil && version.Str() != newVersion {
		p.stale(version, fmt.Sprintf("the patch's target is %s %s", kind.Str(), version.Str()), fix)
	}
	return p
}

func (m *migration) checkFieldPaths(owner *input.Object, selector *tree.Node, paths ...*tree.Node) {
	if p := m.checkTarget(owner, selector); p != nil {
		for _, path := range paths {
			p.checkPath(path, path.Str(), false)
		}
	}
}

func (p *patch) stale(at *tree.Node, what, fix string) {
	p.say(at, what+", which the migration replaces, so kustomize would not apply it", fix)
}

func (p *patch) say(at *tree.Node, message, fix string) {
	f := p.locate(at)
	f.Severity, f.Code, f.Message, f.Fix = p.severity, karpkit.CodeStalePatch, message, fix
	p.report(f)
}

func (p *patch) checkOperation(operation *tree.Node) {
	dotted := func(pointer *tree.Node) string {
		return strings.ReplaceAll(strings.TrimPrefix(pointer.Str(), "/"), "/", ".")
	}
	p.checkPath(operation.Get("from"), dotted(operation.Get("from")), true)
	if path := operation.Get("path"); !p.checkPath(path, dotted(path), true) {
		p.checkValue(dotted(path), operation.Get("value"))
	}
}

// checkValue checks what a patch sets at a path that has not moved.
func (p *patch) checkValue(path string, value *tree.Node) {
	if path == "spec.disruption.consolidationPolicy" {
		choices := release.Version(p.target.Karpenter()).Schema(p.to).Lookup(path).Enum
		if !value.Is(tree.String) || value.Placeholder || slices.Contains(choices, value.Text) {
			return
		}
		p.say(value, fmt.Sprintf("%s %s has no consolidationPolicy %s", p.to.Kind(), p.to.APIVersion(), text.Quote(value.Text)), "write "+text.List(choices, "or"))
	}
	for _, member := range value.Members() {
		if below := strings.TrimPrefix(path+"."+member.Key, "."); !p.checkPath(member, below, false) {
			p.checkValue(below, member)
		}
	}
}

// checkPath reports a dotted path if it has moved, and returns whether it has.
func (p *patch) checkPath(at *tree.Node, path string, asPointer bool) bool {
	now, moved := movedPath(path, p.to)
	if !moved {
		return false
	}
	if asPointer && now != "" {
		path, now = at.Str(), strings.ReplaceAll(strings.Replace(now, "spec", "/spec", 1), ".", "/")
		// The dots of a label's key are not steps.
		if last := path[strings.LastIndex(path, "/")+1:]; strings.Contains(last, ".") {
			now = strings.Replace(now, strings.ReplaceAll(last, ".", "/"), last, 1)
		}
	}
	fix := "patch " + now + " instead"
	if now == "" {
		fix = "remove it from the patch: there is no equivalent"
	}
	p.say(at, fmt.Sprintf("the patch names %s, which %s %s does not have", path, p.to.Kind(), p.to.APIVersion()), fix)
	return true
}
