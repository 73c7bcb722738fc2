package manifest

import "unicode/utf8"

// cursor converts between offsets and positions. It only moves forwards, so a
// pass over a text is linear however long its lines are.
type cursor struct {
	text   []byte
	offset int
	// position is as an editor counts. The YAML parser also starts a line after
	// three Unicode separators; parser is as it counts.
	position
	parser position
}

func newCursor(text []byte, line int) *cursor {
	return &cursor{text: text, position: position{line, 1}, parser: position{1, 1}}
}

func (c *cursor) toOffset(offset int) position {
	for c.offset < offset {
		c.step()
	}
	return c.position
}

func (c *cursor) toPosition(p position) int {
	for c.offset < len(c.text) && c.before(p) {
		c.step()
	}
	return c.offset
}

func (c *cursor) toParserPosition(p position) {
	for c.offset < len(c.text) && c.parser.before(p) {
		c.step()
	}
}

func (p position) before(q position) bool {
	return p.line < q.line || p.line == q.line && p.column < q.column
}

func (c *cursor) step() {
	r, size := utf8.DecodeRune(c.text[c.offset:])
	c.offset += size
	c.parser.column++
	if r != '\uFEFF' || c.column > 1 {
		c.column++
	}
	endsLine := r == '\n' || r == '\r' && (c.offset == len(c.text) || c.text[c.offset] != '\n')
	if endsLine {
		c.position = position{c.line + 1, 1}
	}
	if endsLine || isSeparator(r) {
		c.parser = position{c.parser.line + 1, 1}
	}
}

func isSeparator(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }
