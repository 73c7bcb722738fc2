package text_test

import (
	"strings"
	"testing"
	"time"

	"github.com/karpkit/karpkit/internal/text"
)

func TestSpelling(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{text.Printable("a\x1b[31m\n\u202eé"), `a\x1b[31m\n\u202eé`},
		{text.Printable("a\xffb"), "a\ufffdb"},
		{text.Quote(strings.Repeat("é", 81)), `"` + strings.Repeat("é", 80) + `"…`},
		{text.List([]string{"a"}, "or"), "a"},
		{text.List([]string{"a", "b", "c"}, "or"), "a, b or c"},
		{text.Duration(720 * time.Hour), "720h"},
		{text.Duration(time.Hour + 5*time.Second), "1h5s"},
		{text.Duration(0), "0s"},
		{text.Duration(-time.Minute), "-1m0s"},
		{text.Duration(1500 * time.Millisecond), "1.5s"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestNearest(t *testing.T) {
	choices := []string{"spot", "on-demand", "reserved"}
	for word, want := range map[string]string{
		"ondemand": "on-demand", "SPOT": "spot", "sopt": "spot", "dedicated": "", "": "",
	} {
		if got, _ := text.Nearest(word, choices); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
