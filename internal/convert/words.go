package convert

import (
	"strings"

	"github.com/karpkit/karpkit/internal/release"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/internal/wire/check"
)

// inSpecWords rewords a problem about absent members with the spec's names for them.
func (o Object) inSpecWords(c check.Problem) (message, fix string) {
	own := o.SpecPath(c.Node, "")
	var parent string
	var fields []string
	for _, member := range c.Needs {
		path := o.SpecPath(c.Node, member)
		if path == own {
			continue // the spec has no such field
		}
		dot := strings.LastIndex(path, ".")
		parent, fields = path[:max(0, dot)], append(fields, path[dot+1:])
	}
	switch {
	case len(fields) == 0:
		return c.Message, c.Fix
	case parent == "" && o.From.Type.Role == release.Pool:
		parent = "the pool"
	case parent == "":
		parent = "the class"
	}
	choice := text.List(fields, "or")
	fix = "set " + choice
	switch hint, named := strings.CutPrefix(c.Fix, "add "+c.Needs[0]); {
	case choice == "Subnets", choice == "SecurityGroups":
		fix = "select them by tags or by ID, or call WithDiscovery with the cluster's name"
	case named && strings.HasPrefix(hint, ": "):
		fix += " to" + hint[1:]
	case named:
		fix += hint
	}
	return parent + " needs " + choice, fix
}
