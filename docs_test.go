package karpkit_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/karpkit/karpkit/internal/fixture"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	byPath := map[string]string{}
	for _, path := range append(paths, "README.md") {
		byPath[path] = string(fixture.Read(t, path))
	}
	return byPath
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// Console blocks are run by the command's tests.
func TestGoSnippetsAreCompiledCode(t *testing.T) {
	var compiled strings.Builder
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") {
			compiled.WriteString(squeeze(string(fixture.Read(t, path))) + "\n")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, page := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
			if !strings.Contains(compiled.String(), squeeze(block[1])) {
				t.Errorf("%s has a snippet that is in no Go file:\n%s", path, block[1])
			}
		}
	}
}

func TestLinksResolveAndTheReadmeListsEveryPage(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		if path != "README.md" && !strings.Contains(all["README.md"], "("+filepath.ToSlash(path)+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
