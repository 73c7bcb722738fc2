package input

import (
	"math"
	"strings"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/tree"
	"github.com/karpkit/karpkit/internal/wire"
	"github.com/karpkit/karpkit/nodepool"
)

// ClassRef returns a pool's reference to its class, or nil.
func (o *Object) ClassRef() *tree.Node {
	if o.Type.API == release.Alpha {
		return o.Root.Get("spec", "providerRef")
	}
	return o.Root.Get("spec", "template", "spec", "nodeClassRef")
}

// AWSClassName returns the name of the AWS class that a pool points at. It is
// "" if the pool has an inline provider, or another provider's class.
func (o *Object) AWSClassName() string {
	ref := o.ClassRef()
	if !wire.IsAWSRef(nodepool.ClassRef{Group: ref.Get("group").Str(), Kind: ref.Get("kind").Str(), APIVersion: ref.Get("apiVersion").Str()}) {
		return ""
	}
	return ref.Get("name").Str()
}

// ClassOf returns the AWS class that a pool points at, or nil.
func (s *Set) ClassOf(pool *Object) *Object {
	name := pool.AWSClassName()
	if name == "" {
		return nil
	}
	return s.Nearest(release.Type{API: pool.Type.API, Role: release.Class}.Kind(), name, pool)
}

// Nearest returns the whole object of that kind and name that is nearest to
// from: in its file, else its folder, else the nearest folder. Repositories hold
// many clusters, so if two folders are equally near it returns nil.
func (s *Set) Nearest(kind, name string, from *Object) *Object {
	for _, file := range []string{from.File, ""} {
		if o := s.inPlace[place{kind, name, from.Dir, file}]; o != nil {
			return o
		}
	}
	var nearest *Object
	least := math.MaxInt
	for _, o := range s.named[place{kind: kind, name: name}] {
		if d := distance(from.Dir, o.Dir); d < least {
			nearest, least = o, d
		} else if d == least {
			nearest = nil
		}
	}
	return nearest
}

// Named returns the first whole object of that kind and name in each folder.
func (s *Set) Named(kind, name string) []*Object { return s.named[place{kind: kind, name: name}] }

// distance ranks the way from one folder to another: by the steps up, and then
// by the steps down.
func distance(from, to string) int {
	split := func(dir string) []string {
		return strings.FieldsFunc(strings.TrimSuffix("/"+dir, "/."), func(r rune) bool { return r == '/' })
	}
	up, down := split(from), split(to)
	for len(up) > 0 && len(down) > 0 && up[0] == down[0] {
		up, down = up[1:], down[1:]
	}
	return len(up)<<16 + len(down)
}

// Earlier returns the object that an object duplicates in its folder, or nil.
func (s *Set) Earlier(o *Object) *Object {
	if first := s.inPlace[place{o.Kind, o.Name, o.Dir, ""}]; first != o && !o.Partial && o.Name != "" {
		return first
	}
	return nil
}

// InFolder returns the first whole object of that kind and name in a folder, or nil.
func (s *Set) InFolder(kind, name, dir string) *Object { return s.inPlace[place{kind, name, dir, ""}] }
