package ami

import (
	"strings"
	"testing"
)

func TestReadArchive(t *testing.T) {
	const head, part = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n", "--B\nContent-Type: text/plain\n\nbody\n"
	for name, c := range map[string]struct {
		data    string
		parts   int
		closed  bool
		failure string
	}{
		"two parts":        {data: head + part + part + "--B--\n", parts: 2, closed: true},
		"another boundary": {data: head + "--C\n\nbody\n--C--\n"},
		"never closed":     {data: head + part, failure: "closing boundary"},
		"blank line first": {data: "\n" + head + part + "--B--\n", failure: "blank line"},
		"not multipart":    {data: "Content-Type: text/plain\n\nbody\n", failure: "multipart"},
	} {
		archive, err := ReadArchive(c.data)
		if (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) ||
			len(archive.Parts) != c.parts || archive.Closed != c.closed {
			t.Errorf("%s: got %+v, %v", name, archive, err)
		}
	}
}
