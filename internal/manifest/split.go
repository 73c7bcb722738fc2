package manifest

import (
	"bytes"
	"iter"
)

// span is where a document lies in its file's text. Markers, directives and
// the comments above and below it lie outside, so a rewrite leaves them be.
type span struct {
	start, end int
	limit      int  // where the unindented comments that follow it end
	line       int  // of start
	onMarker   bool // its content starts on the line of its ---, which is at start
	tags       []byte
}

// split finds the documents that have content. Like kubectl it goes by lines,
// so that a syntax error spoils only its own document.
func split(text []byte) iter.Seq[span] {
	return func(yield func(span) bool) {
		var s span
		open := false
		finish := func(at int) bool {
			if !open {
				return true
			}
			done := s
			if done.limit = at; done.end == 0 {
				done.end = at
			}
			s, open = span{}, false
			return yield(done)
		}
		for l := range lines(text) {
			content := bytes.TrimPrefix(l.text, []byte(bom))
			kind := classify(content)
			if kind >= lineMarker && !finish(l.start) {
				return
			}
			switch {
			case kind == lineDirective && bytes.HasPrefix(content, []byte("%TAG")):
				s.tags = append(append(s.tags, content...), '\n')
			case !open && (kind == lineContent || kind == lineMarkerWithContent):
				s.start, s.line, s.onMarker = l.start+len(l.text)-len(content), l.number, kind == lineMarkerWithContent
				open = true
			case kind == lineContent:
				s.end = 0
			case open && s.end == 0 && kind == lineComment && content[0] == '#':
				s.end = l.start
			}
		}
		finish(len(text))
	}
}

type lineKind uint8

// The kinds from lineMarker on end a document.
const (
	lineContent lineKind = iota
	lineBlank
	lineComment
	lineMarker
	lineMarkerWithContent
	lineDirective
)

func classify(line []byte) lineKind {
	has := func(prefix string) bool { return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix }
	switch rest := line[indentation(line):]; {
	case len(rest) == 0:
		return lineBlank
	case rest[0] == '#':
		return lineComment
	case has("%YAML "), has("%TAG "):
		return lineDirective
	case has("---"), has("..."):
		// Kubectl takes any Unicode space after a marker, and a comment with none.
		if after := bytes.TrimSpace(line[3:]); len(after) == 0 || after[0] == '#' {
			return lineMarker
		}
		if has("--- ") || has("---\t") {
			return lineMarkerWithContent
		}
	}
	return lineContent
}

// indentation counts the spaces and tabs that a line starts with.
func indentation(line []byte) int {
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i] == '\t') {
		i++
	}
	return i
}

// line is a line of text without its ending.
type line struct {
	text          []byte
	start, number int
}

// lines yields lines ended by LF, CRLF or CR, numbered from 1.
func lines(text []byte) iter.Seq[line] {
	return func(yield func(line) bool) {
		hasCR := bytes.IndexByte(text, '\r') >= 0
		for start, number := 0, 1; start < len(text); number++ {
			var length int
			if hasCR {
				length = bytes.IndexAny(text[start:], "\r\n")
			} else {
				length = bytes.IndexByte(text[start:], '\n')
			}
			if length < 0 {
				length = len(text) - start
			}
			if !yield(line{text[start : start+length], start, number}) {
				return
			}
			if start += length + 1; hasCR && start < len(text) && text[start-1] == '\r' && text[start] == '\n' {
				start++
			}
		}
	}
}
