package score

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"ragtime/score/store"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	jsonSpace     = " \t\r\n"
)

// body is a file's content, understood.
type body struct {
	fields Object
	json   string
	text   bool // it was plain text
}

// The content that more bytes could mend.
var (
	errEmpty      error = &Error{Code: Invalid, Reason: "the content is empty, so nothing was saved: write a JSON object, or use rm to delete a record"}
	errIncomplete error = &Error{Code: Invalid, Reason: "the JSON is cut short, so nothing was saved: close every string, bracket and brace"}
)

var errTooLarge error = &Error{Code: TooLarge, Reason: "the file is too large: a record may be 1 MiB"}

func bodyOf(fields Object) (body, error) {
	encoded, err := store.Encode(fields)
	return body{fields: fields, json: string(encoded)}, err
}

// parseBody reads a JSON object or, given a field to hold it, plain text.
func parseBody(data []byte, textField string) (body, error) {
	if len(data) > MaxFile {
		return body{}, errTooLarge
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return body{}, Errorf(Invalid, "the file is UTF-16: save it as UTF-8")
	}
	if len(data) < len(byteOrderMark) && strings.HasPrefix(byteOrderMark, string(data)) {
		return body{}, errEmpty
	}
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	var b body
	var err error
	switch start := bytes.TrimLeft(data, jsonSpace); {
	case len(start) == 0:
		return body{}, errEmpty
	case textField != "" && !meantAsJSON(start):
		b, err = bodyOf(Object{textField: strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")})
		b.text = true
	case start[0] != '{':
		return body{}, Errorf(Invalid, `a record must be a JSON object, such as {"title": "…"}, but this starts with %.20q`, start)
	default:
		b, err = parseObject(data)
	}
	switch {
	case err != nil:
		return body{}, err
	case !utf8.Valid(data):
		return body{text: b.text}, Errorf(Invalid, "the file is not UTF-8: save it as UTF-8")
	case len(b.json) > store.MaxSize && b.storedSize() > store.MaxSize:
		return body{}, errTooLarge
	}
	return b, nil
}

// storedSize leaves out the indentation, which a record that was read back has.
func (b body) storedSize() int {
	encoded, _ := store.Encode(b.fields) // it was decoded from JSON
	return len(encoded)
}

// meantAsJSON tells broken JSON, which is refused, from text that starts with a brace.
func meantAsJSON(start []byte) bool {
	rest := bytes.TrimLeft(start[1:], jsonSpace)
	return start[0] == '{' && (len(rest) == 0 || rest[0] == '"' || rest[0] == '}')
}

func parseObject(data []byte) (body, error) {
	var n nesting
	if n.scan(data); n.deepest > store.MaxDepth {
		return body{}, Errorf(Invalid, "the JSON is nested more than %d levels deep", store.MaxDepth)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var fields map[string]any
	err := dec.Decode(&fields)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return body{}, errIncomplete
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return body{}, Errorf(Invalid, "invalid JSON on line %d: %v", lineAt(data, syntax.Offset-1), err)
	}
	if rest := bytes.TrimLeft(data[dec.InputOffset():], jsonSpace); len(rest) > 0 {
		return body{}, Errorf(Invalid, "invalid JSON on line %d: %.20q follows the object", lineAt(data, int64(len(data)-len(rest))), rest)
	}
	return body{fields: fields, json: string(data)}, err
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), int64(len(data)))], []byte("\n"))
}

// nesting follows JSON's brackets through any number of writes, so that the
// whole need be parsed only when it may be complete.
type nesting struct {
	depth, deepest    int
	inString, escaped bool
}

func (n *nesting) scan(data []byte) {
	for _, c := range data {
		switch {
		case n.escaped:
			n.escaped = false
		case n.inString:
			n.escaped, n.inString = c == '\\', c != '"'
		case c == '"':
			n.inString = true
		case c == '{' || c == '[':
			n.depth++
			n.deepest = max(n.deepest, n.depth)
		case c == '}' || c == ']':
			n.depth--
		}
	}
}

func (n *nesting) closed() bool { return n.deepest > 0 && n.depth <= 0 }
