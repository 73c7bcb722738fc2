package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
)

// group is a block of string constants.
type group struct {
	doc       string
	constants []constant
}

type constant struct{ name, value, doc string }

func readConstants(path string) ([]group, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	var groups []group
	for _, declaration := range file.Decls {
		block, ok := declaration.(*ast.GenDecl)
		if !ok || block.Tok != token.CONST {
			continue
		}
		g := group{doc: oneLine(block.Doc.Text())}
		for _, spec := range block.Specs {
			spec := spec.(*ast.ValueSpec)
			value, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			if err != nil {
				return nil, err
			}
			g.constants = append(g.constants, constant{spec.Names[0].Name, value, oneLine(spec.Doc.Text() + spec.Comment.Text())})
		}
		groups = append(groups, g)
	}
	return groups, nil
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// cell makes text a sentence that Markdown shows as it is.
func cell(s string) string {
	s = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`).Replace(s)
	if first, _, _ := strings.Cut(s, " "); strings.ToLower(first) == first && !strings.ContainsAny(first, "./") {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}
