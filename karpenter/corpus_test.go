package karpenter_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/fixture"
)

var updateCorpus = flag.Bool("update-corpus", false, "rewrite testdata/corpus.tsv; read each new line against its file before keeping it")

const corpusHeader = "# Every error and warning on upstream's examples and the corpus. Model-labelled: each was read against its file.\n" +
	"# file\tcode\tpath\n"

// corpusRelease returns the release for a folder, which for upstream's
// examples is its name.
func corpusRelease(folder string) string {
	switch folder {
	case "alpha":
		return "0.31.4"
	case "beta":
		return "0.37.0"
	case "v1":
		return "1.14.1"
	default:
		return folder
	}
}

func TestCorpusHasOnlyReviewedFindings(t *testing.T) {
	var lines []string
	for _, path := range slices.Concat(fixture.Glob(t, "upstream/examples/*/*"), fixture.Glob(t, "corpus/*/*")) {
		name, err := filepath.Rel(fixture.Root(), path)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range validateFile(t, path, corpusRelease(filepath.Base(filepath.Dir(path))), "") {
			if f.Severity != karpkit.SeverityInfo {
				t.Log(filepath.Dir(name), f)
				lines = append(lines, filepath.ToSlash(name)+"\t"+string(f.Code)+"\t"+f.Path+"\n")
			}
		}
	}
	slices.Sort(lines)
	const reviewed = "testdata/corpus.tsv"
	got := corpusHeader + strings.Join(lines, "")
	if *updateCorpus {
		if err := os.WriteFile(reviewed, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want := strings.ReplaceAll(string(fixture.Read(t, reviewed)), "\r\n", "\n")
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("(-reviewed +got):\n%s", diff)
	}
}
