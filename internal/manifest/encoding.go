package manifest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// bom is the byte order mark, which stays in decoded text as a character.
const bom = "\uFEFF"

type encoding uint8

const (
	encodingUTF8 encoding = iota
	encodingUTF16LE
	encodingUTF16BE
)

const saveAsUTF8 = "save the file as UTF-8"

// decode returns data in UTF-8, without a copy if it is already.
func decode(data []byte) ([]byte, encoding, *problem) {
	has := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case has("\xFF\xFE\x00\x00"), has("\x00\x00\xFE\xFF"):
		p := syntaxError(position{1, 1}, "the file is in UTF-32, which kubectl does not read", saveAsUTF8)
		return nil, encodingUTF8, &p
	// With no mark, UTF-16 shows in the zero bytes of its first characters.
	case has("\xFF\xFE"), len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		text, bad := decodeUTF16(data, binary.LittleEndian)
		return text, encodingUTF16LE, bad
	case has("\xFE\xFF"), len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		text, bad := decodeUTF16(data, binary.BigEndian)
		return text, encodingUTF16BE, bad
	default:
		return data, encodingUTF8, nil
	}
}

func decodeUTF16(data []byte, order binary.ByteOrder) ([]byte, *problem) {
	text := make([]byte, 0, len(data)/2)
	for len(data) >= 2 {
		r, size := rune(order.Uint16(data)), 2
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r, size = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))), 4; r == utf8.RuneError {
				break
			}
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	if len(data) > 0 {
		p := syntaxError(newCursor(text, 1).toOffset(len(text)), "the file starts as UTF-16 but is cut short or damaged here", saveAsUTF8)
		return nil, &p
	}
	return text, nil
}

// encode is the inverse of decode.
func (e encoding) encode(text []byte) []byte {
	if e == encodingUTF8 {
		return text
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if e == encodingUTF16BE {
		order = binary.BigEndian
	}
	data := make([]byte, 0, 2*len(text))
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// checkUTF8 finds the first invalid byte in text, which starts at line.
func checkUTF8(text []byte, line int) *problem {
	if utf8.Valid(text) {
		return nil
	}
	offset := 0
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		offset += size
	}
	message := fmt.Sprintf("the byte 0x%02X is not valid UTF-8; the file may be in a legacy encoding such as Windows-1252", text[offset])
	p := syntaxError(newCursor(text, line).toOffset(offset), message, saveAsUTF8)
	return &p
}

// withLineFeeds returns text with every line ended by a line feed alone, as
// kubectl hands it to its parser. It copies only if it must.
func withLineFeeds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		text = append(text[:len(text):len(text)], '\n')
	}
	return text
}

// lineEnding returns the first line ending in text, or else a line feed.
func lineEnding(text []byte) string {
	switch i := bytes.IndexAny(text, "\r\n"); {
	case i < 0 || text[i] == '\n':
		return "\n"
	case i+1 < len(text) && text[i+1] == '\n':
		return "\r\n"
	default:
		return "\r"
	}
}
