package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/karpkit/karpkit"
)

type outcome struct {
	status         int
	stdout, stderr string
}

// invoke runs a command line, which is split at spaces, and checks its exit code.
func invoke(t *testing.T, status int, line string) outcome {
	t.Helper()
	return invokeWith(t, status, "", strings.Fields(line)...)
}

func invokeWith(t *testing.T, status int, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	got := outcome{run(args, strings.NewReader(stdin), &stdout, &stderr), stdout.String(), stderr.String()}
	if got.status != status {
		t.Fatalf("karpkit %q exited %d, want %d\n%s%s", args, got.status, status, got.stdout, got.stderr)
	}
	return got
}

// decode fails unless text is exactly one JSON value.
func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// wantProblems compares the errors and warnings in JSON output, each as "file code".
func wantProblems(t *testing.T, output string, want ...string) {
	t.Helper()
	var got []string
	for _, f := range decode[verdict](t, output).Findings {
		if f.Severity != karpkit.SeverityInfo {
			got = append(got, strings.TrimSpace(fmt.Sprint(filepath.ToSlash(f.File), " ", f.Code)))
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("findings (-want +got):\n%s\n%s", diff, output)
	}
}

func wantText(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is not in:\n%s", part, output)
		}
	}
}

func repositoryRoot(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// enterCopy moves to a new repository with the folder's files, and cuts the
// test off from any cluster of the user's.
func enterCopy(t *testing.T, folder string) {
	t.Helper()
	scratch, home := t.TempDir(), t.TempDir()
	if err := os.CopyFS(scratch, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(scratch)
	writeText(t, ".git/HEAD", "")
	t.Setenv("HOME", home)
	t.Setenv("KUBECONFIG", filepath.Join(home, "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeText(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// edit writes a copy of a file with one piece of text replaced.
func edit(t *testing.T, from, to, old, replacement string) {
	t.Helper()
	text := readText(t, from)
	if !strings.Contains(text, old) {
		t.Fatalf("%q is not in %s", old, from)
	}
	writeText(t, to, strings.Replace(text, old, replacement, 1))
}

// snapshot returns the content of every file under the working folder.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			contents[filepath.ToSlash(path)] = readText(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}
