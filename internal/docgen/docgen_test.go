package main

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit/internal/fixture"
)

const root = "../.."

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if diff := cmp.Diff(string(fixture.Read(t, filepath.Join(root, name))), string(want)); diff != "" {
			t.Errorf("%s is stale; run go generate in the module's root:\n%s", name, diff)
		}
	}
}
