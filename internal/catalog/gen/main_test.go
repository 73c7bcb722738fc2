package main

import (
	"bytes"
	"testing"

	"github.com/karpkit/karpkit/internal/fixture"
)

func TestTableIsCurrent(t *testing.T) {
	want, err := generate(fixture.Read(t, fixture.Path(t, "upstream", "instance-types.tsv")))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(want, fixture.Read(t, "../table_gen.go")) {
		t.Error("table_gen.go is stale: run go generate ./internal/catalog")
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for _, tsv := range []string{"", "name\tcpu\nm5.large\t2\n", nameKey + "\tcpu\nm5.large\n"} {
		if _, err := generate([]byte(tsv)); err == nil {
			t.Errorf("generate(%q) succeeded", tsv)
		}
	}
}
