package drift

import (
	"slices"
	"strings"

	"github.com/karpkit/karpkit/internal/input"
)

// root is how many leading elements of a side's folders are its own.
type root int

// folders holds the roots below which the two sides' folders correspond.
type folders struct{ old, new root }

func (r root) relative(dir string) string {
	parts := elements(dir)
	return strings.Join(parts[min(int(r), len(parts)):], "/")
}

func (r root) place(o *input.Object) place {
	return place{kind: o.Kind, name: o.Name, dir: r.relative(o.Dir)}
}

func elements(dir string) []string {
	return slices.DeleteFunc(strings.Split(dir, "/"), func(s string) bool { return s == "" || s == "." })
}

// align starts from the folder that holds all of a side. That is too deep if
// the side lacks some of the other's folders, so it tries those above as well.
func align(olds, news []*input.Object) folders {
	common := folders{commonRoot(olds), commonRoot(news)}
	best, most := common, common.matches(olds, news)
	for up := root(1); up <= max(common.old, common.new) && most < min(len(olds), len(news)); up++ {
		for _, f := range []folders{{common.old - up, common.new}, {common.old, common.new - up}} {
			if f.old < 0 || f.new < 0 {
				continue
			}
			if n := f.matches(olds, news); n > most {
				best, most = f, n
			}
		}
	}
	return best
}

func commonRoot(objects []*input.Object) root {
	if len(objects) == 0 {
		return 0
	}
	common := elements(objects[0].Dir)
	for _, o := range objects[1:] {
		parts, n := elements(o.Dir), 0
		for n < len(common) && n < len(parts) && common[n] == parts[n] {
			n++
		}
		common = common[:n]
	}
	return root(len(common))
}

// matches counts the objects that have a counterpart in the corresponding
// folder. Kinds are left out, since a migration changes them.
func (f folders) matches(olds, news []*input.Object) int {
	present := make(map[place]bool, len(olds))
	for _, o := range olds {
		present[place{name: o.Name, dir: f.old.relative(o.Dir)}] = true
	}
	count := 0
	for _, o := range news {
		if present[place{name: o.Name, dir: f.new.relative(o.Dir)}] {
			count++
		}
	}
	return count
}
