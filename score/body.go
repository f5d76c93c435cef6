package score

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"ragtime/score/markdown"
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
	text   bool // it was plain text or Markdown, whose end cannot be seen
	page   bool // it was Markdown
	early  bool // it has yet to get to any prose, so it is too soon to ask the rules
}

// The content that more bytes could mend.
var (
	errEmpty      error = &Error{Code: Invalid, Reason: "the content is empty, so nothing was saved: write a JSON object, or use rm to delete a record"}
	errIncomplete error = &Error{Code: Invalid, Reason: "the JSON is cut short, so nothing was saved: close every string, bracket and brace"}
	errUnclosed   error = &Error{Code: Invalid, Reason: "the front matter has no closing ---, so nothing was saved"}
)

var errNotUTF8 error = &Error{Code: Invalid, Reason: "the file is not UTF-8: save it as UTF-8"}

var errTooLarge error = &Error{Code: TooLarge, Reason: "the file is too large: a record may be 1 MiB"}

func bodyOf(fields Object) (body, error) {
	encoded, err := store.Encode(fields)
	return body{fields: fields, json: string(encoded)}, err
}

// layout gives a page's prose to the field for plain text, where there is one.
func (n *Namespace) layout() markdown.Layout {
	if n.TextField != "" {
		return markdown.Layout{Text: n.TextField}
	}
	return markdown.Layout{Heading: "title", Text: "body"}
}

// content is a record as the file at a location has it.
func (at location) content(r *Record) []byte {
	if at.isPage() {
		return at.ns.layout().Render(r.Data)
	}
	return r.Pretty()
}

// parse reads a JSON object or, where the location allows it, Markdown or plain text.
func (at location) parse(data []byte) (body, error) {
	textField := at.ns.TextField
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
	case at.isPage() && !meantAsJSON(start):
		b, err = parsePage(data, at.ns.layout())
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
		return body{text: b.text}, errNotUTF8
	case len(b.json) > store.MaxSize && b.storedSize() > store.MaxSize:
		return body{}, errTooLarge
	}
	return b, nil
}

func parsePage(data []byte, layout markdown.Layout) (body, error) {
	fields, hasProse, err := layout.Parse(string(data))
	if errors.Is(err, markdown.ErrUnclosed) {
		return body{}, errUnclosed
	} else if err != nil {
		return body{}, Errorf(Invalid, "%v", err)
	}
	b, err := bodyOf(fields)
	b.text, b.page, b.early = true, true, !hasProse || strings.HasPrefix("---", string(bytes.TrimSpace(data)))
	return b, err
}

// spacedAs gives a page's text the line ends and blank space that a record has
// for it, if that is all that they differ in.
func (b body) spacedAs(r *Record, field string) (body, error) {
	if was := r.Body().Text(field); b.page && b.fields.Text(field) != "" && b.fields.Text(field) == markdown.Tidy(was) {
		return bodyOf(merge(b.fields, Object{field: was}))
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
	if err == nil && countFields(fields) < n.colons {
		return body{}, repeatedField(data)
	}
	return body{fields: fields, json: string(data)}, err
}

func countFields(value any) (n int) {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			n += 1 + countFields(item)
		}
	case []any:
		for _, item := range v {
			n += countFields(item)
		}
	}
	return n
}

// repeatedField names the field that valid JSON has twice. The decoder would keep the last without a word.
func repeatedField(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var open []map[json.Token]bool
	for token, err := dec.Token(); err == nil; token, err = dec.Token() {
		switch at := dec.InputOffset(); {
		case token == json.Delim('{'):
			open = append(open, map[json.Token]bool{})
		case token == json.Delim('}'):
			open = open[:len(open)-1]
		case !bytes.HasPrefix(bytes.TrimLeft(data[at:], jsonSpace), []byte(":")):
		case open[len(open)-1][token]:
			return Errorf(Invalid, "invalid JSON on line %d: the field %.40q is there twice, and one would be lost", lineAt(data, at), token)
		default:
			open[len(open)-1][token] = true
		}
	}
	return Errorf(Invalid, "invalid JSON: a field is there twice")
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), int64(len(data)))], []byte("\n"))
}

// nesting follows JSON's brackets through any number of writes, so that the
// whole need be parsed only when it may be complete.
type nesting struct {
	depth, deepest    int
	colons            int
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
		case c == ':':
			n.colons++
		case c == '{' || c == '[':
			n.depth++
			n.deepest = max(n.deepest, n.depth)
		case c == '}' || c == ']':
			n.depth--
		}
	}
}

func (n *nesting) closed() bool { return n.deepest > 0 && n.depth <= 0 }
