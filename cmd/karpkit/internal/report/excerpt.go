package report

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/width"

	"github.com/karpkit/karpkit/internal/text"
)

// sourceLines splits a file into lines as the parser numbers them.
func sourceLines(data []byte) []string {
	if order, ok := utf16Order(data); ok {
		// The decoder replaces what is damaged, and so does not fail.
		data, _ = encoding.UTF16(order, encoding.IgnoreBOM).NewDecoder().Bytes(data)
	}
	source := strings.TrimPrefix(string(data), "\uFEFF")
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
}

// utf16Order knows UTF-16 by its mark, or by the zero bytes of its first characters.
func utf16Order(data []byte) (encoding.Endianness, bool) {
	zeros := func(at int) bool {
		return len(data) >= 4 && data[at] == 0 && data[at+2] == 0 && data[1-at] != 0 && data[3-at] != 0
	}
	if bytes.HasPrefix(data, []byte("\xFF\xFE")) || zeros(1) {
		return encoding.LittleEndian, true
	}
	return encoding.BigEndian, bytes.HasPrefix(data, []byte("\xFE\xFF")) || zeros(0)
}

// An excerpt holds up to excerptLength characters. Of those in a longer line,
// excerptLead come before the column.
const (
	excerptLength = 120
	excerptLead   = 40
)

// excerpt returns the part of a line around a column, which counts characters
// from 1, and how many cells of a terminal come before that column.
func excerpt(line string, column int) (shown string, indent int) {
	before, after := cut(line, max(column-1, 0))
	length := utf8.RuneCountInString(before)
	if _, beyond := cut(line, excerptLength); beyond != "" && length > excerptLead {
		_, before = cut(before, length-excerptLead)
		before, length = "…"+before, excerptLead
	}
	if kept, beyond := cut(after, excerptLength-length); beyond != "" {
		after = kept + "…"
	}
	before = visible(before)
	return before + visible(after), cells(before)
}

// cut splits s after n characters.
func cut(s string, n int) (before, after string) {
	for offset := range s {
		if n == 0 {
			return s[:offset], s[offset:]
		}
		n--
	}
	return s, ""
}

// visible shows a tab as an arrow, since in YAML it is often the fault.
func visible(s string) string { return text.Printable(strings.ReplaceAll(s, "\t", "→")) }

func cells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
