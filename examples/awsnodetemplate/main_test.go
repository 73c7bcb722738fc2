package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOutput(t *testing.T) {
	want, err := os.ReadFile("testdata/output.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := run(&got, "0.21.0", "0.34.0", "1.14.1"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
