package manifest

import (
	"bytes"
	"fmt"
	"io"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/karpkit/karpkit"
	"github.com/karpkit/karpkit/internal/lazy"
	"github.com/karpkit/karpkit/internal/text"
	"github.com/karpkit/karpkit/internal/tree"
)

// parseFailure is a document that the YAML parser refused.
type parseFailure struct {
	text []byte // as parsed: every line ends in a line feed
	line int    // of text in its file
	err  error
}

var errorPrefix = lazy.Regexp{Pattern: `^yaml: (line \d+: )?`}

const unclosedQuote = "found unexpected end of stream"

// explain finds the line at fault and says what is likely wrong with it.
func (f *parseFailure) explain() problem {
	message := errorPrefix.Get().ReplaceAllString(f.err.Error(), "")
	var ends []int // ends[i] is where line i ends, counting from 0
	for l := range lines(f.text) {
		ends = append(ends, l.start+len(l.text)+1)
	}
	i := f.firstFailingLine(ends, f.err)
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep(position{f.line + i, 1})
	}
	// A quote left open runs on to the next one, and the error shows only there.
	if i > 0 && message != unclosedQuote && strings.HasPrefix(message, "did not find expected") {
		if err := f.parseUpTo(ends[i-1]); err != nil && strings.HasSuffix(err.Error(), unclosedQuote) {
			i, message = f.firstFailingLine(ends[:i], err), unclosedQuote
		}
	}
	lineAt := func(i int) string {
		start := 0
		if i > 0 {
			start = ends[i-1]
		}
		return unmask(string(f.text[start : ends[i]-1]))
	}
	// A line with no ": " reads as text that goes on, so the next one gets the blame.
	if i > 0 && strings.HasPrefix(message, "mapping values") && lacksSeparator(lineAt(i-1)) {
		i, message = i-1, "could not find expected ':'"
	}
	return explainLine(lineAt(i), f.line+i, message)
}

// firstFailingLine returns the line with which the text starts to give err.
// The parser's own line is often that of the enclosing map.
func (f *parseFailure) firstFailingLine(ends []int, err error) int {
	fails := func(i int) bool {
		got := f.parseUpTo(ends[i])
		return got != nil && got.Error() == err.Error()
	}
	// The fault is seldom far above where the parser stopped reading.
	input := &lineReader{rest: f.text[:ends[len(ends)-1]]}
	_, _ = parseDocument(input)
	high, step := min(input.lines, len(ends)-1), 1
	for high-step >= 0 && fails(high-step) {
		high, step = high-step, step*2
	}
	low := max(high-step+1, 0)
	return low + sort.Search(high-low, func(i int) bool { return fails(low + i) })
}

func (f *parseFailure) parseUpTo(end int) error {
	_, err := parseDocument(bytes.NewReader(f.text[:end]))
	return err
}

// lineReader gives no more than a line at a time, and counts those it has finished.
type lineReader struct {
	rest  []byte
	lines int
}

func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.rest)
	if i := bytes.IndexByte(p[:n], '\n'); i >= 0 {
		n = i + 1
		r.lines++
	}
	r.rest = r.rest[n:]
	return n, nil
}

var keyWithoutSpace = lazy.Regexp{Pattern: `^\s*(- +)?[\w./-]+(:\S|\s*=|$)`}

func lacksSeparator(line string) bool {
	return !strings.Contains(line, ": ") && !strings.HasSuffix(line, ":") && keyWithoutSpace.Get().MatchString(line)
}

func explainLine(line string, number int, message string) problem {
	content := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(content)]
	at := position{number, len(indent) + 1}
	if i := strings.IndexByte(indent, '\t'); i >= 0 {
		return syntaxError(position{number, i + 1}, "the line is indented with a tab, which YAML does not allow", "indent with spaces")
	}
	code, _, _ := strings.Cut(line, " #")
	if strings.Contains(message, "control characters") {
		code = line
	}
	for i, r := range []rune(code) {
		if p, ok := explainCharacter(r, position{number, i + 1}); ok {
			return p
		}
	}
	if found := tree.Placeholders(content); len(found) > 0 && found[0][0] == 0 && strings.TrimSpace(content[found[0][1]:]) == "" {
		return syntaxError(at, "the placeholder "+text.Quote(content)+" stands for whole lines, so the document cannot be read", "substitute it first, and pass the output")
	}
	for _, marker := range []string{"<<<<<<<", "=======", ">>>>>>>"} {
		if strings.HasPrefix(line, marker) {
			return syntaxError(at, "the file has an unresolved merge conflict", "resolve the conflict and remove its markers")
		}
	}
	what, fix := explainMessage(message)
	return problem{position: at, code: karpkit.CodeSyntax, message: "the YAML is not valid at " + text.Quote(content) + ": " + what, fix: fix}
}

// explainCharacter recognises what word processors and web pages put in text.
func explainCharacter(r rune, at position) (problem, bool) {
	switch {
	case isFalseSpace(r):
		return syntaxError(at, fmt.Sprintf("the line has a non-breaking or invisible space (%U), which is not read as a space", r), "replace it with an ordinary space, or delete it"), true
	case strings.ContainsRune("“”„‘’", r):
		return syntaxError(at, fmt.Sprintf("the line has a curly quote (%c), which is not read as a quote", r), `replace it with a straight quote, " or '`), true
	case r == '–' || r == '—':
		return syntaxError(at, fmt.Sprintf("the line has a long dash (%c), which is not read as a hyphen", r), "replace it with -"), true
	case r != '\t' && r != '\n' && r != '\r' && !isPrintable(r):
		return syntaxError(at, fmt.Sprintf("the line has the control character %U", r), "delete it, or write it as an escape in double quotes"), true
	default:
		return problem{}, false
	}
}

func isFalseSpace(r rune) bool {
	return r != ' ' && unicode.Is(unicode.Zs, r) || r == '\u200B' || r == '\uFEFF'
}

func explainMessage(message string) (what, fix string) {
	has := func(part string) bool { return strings.Contains(message, part) }
	switch {
	case message == unclosedQuote:
		return "a quote is not closed", "add the closing quote"
	case has("expected ',' or ']'"):
		return "a list in brackets lacks a comma or its ]", "separate the items with commas and close the list; quote items that hold brackets"
	case has("expected ',' or '}'"):
		return "a map in braces lacks a comma or its }", "separate the members with commas and close the map; quote values that hold braces"
	case has("expected ':'"):
		return "the line is not a key with a value", "write it as key: value, with a space after the colon, or indent it further if it continues the text above"
	case has("mapping values are not allowed"):
		return "a key follows a value", `line the key up with its siblings, or quote the value if it holds ": "`
	case has("expected key"), has("expected '-'"), has("<document start>"), has("sequence entries are not allowed"):
		return "the line does not fit the map or list above it", "line it up with its siblings, and check for text after a closing quote or bracket"
	case has("unknown anchor"):
		return message, "define the anchor with & earlier in the same document, or quote a value that starts with *"
	case has("escape"), has("hexdecimal"):
		return "a backslash in double quotes starts no valid escape", "double the backslash, or use single quotes"
	case has("cannot start any token"), has("alphabetic or numeric"), has("comment or line break"):
		return "a value starts with a character that YAML reserves", "put the value in quotes"
	default:
		return message, "check the indentation, quotes and brackets on this line and the one above"
	}
}

func firstRune[T string | []byte](s T) rune {
	r, _ := utf8.DecodeRuneInString(string(s[:min(len(s), utf8.UTFMax)]))
	return r
}
