package markdown

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"ragtime/score/store"
	"ragtime/term"
)

// The YAML parser's time can grow with the square of these. Front matter that is
// one JSON object, which is YAML too, has no limit but the record's.
const (
	maxYAML   = 128 << 10
	maxLines  = 2000
	maxTokens = 4096
)

var errTooLong = errors.New("the front matter is too long for YAML (128 KiB, 2,000 lines or about 1,000 values): write it as one JSON object")

// renderFront writes each field in the plainest form that reads back the same.
func renderFront(fields store.Object) string {
	whole := []byte(asJSON(fields))
	if len(whole) < maxYAML && len(fields) < maxTokens {
		var front strings.Builder
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			front.WriteString(renderField(name, fields[name]))
		}
		if readsAs(front.String(), fields) {
			return front.String()
		}
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, whole, "", "  ") // it has just been encoded
	return indented.String() + "\n"
}

func renderField(name string, value any) string {
	forms := []string{asJSON(value)}
	if text, ok := value.(string); ok && term.SafeText(text) == text {
		block := "|-\n"
		if strings.HasSuffix(text, "\n") {
			block = "|\n"
		}
		for line := range strings.Lines(strings.TrimSuffix(text, "\n")) {
			if line != "\n" {
				block += "  "
			}
			block += line
		}
		forms = []string{text, block, forms[0]}
		if !strings.Contains(text, "\n") {
			forms = slices.Delete(forms, 1, 2)
		}
	}
	for _, form := range forms {
		if line := name + ": " + form + "\n"; term.SafeLine(name) == name && !strings.Contains(" "+line, " @") && readsAs(line, store.Object{name: value}) {
			return line
		}
	}
	return asJSON(name) + ": " + asJSON(value) + "\n"
}

func asJSON(value any) string {
	encoded, _ := store.Encode(value) // it was decoded from JSON
	return string(term.SafeJSON(encoded))
}

func readsAs(front string, want store.Object) bool {
	front, prose, err := cutFront("---\n" + front + "---\n")
	if err != nil || prose != "" {
		return false
	}
	got, err := parseFront(front)
	return err == nil && reflect.DeepEqual(got, want)
}

func parseFront(front string) (store.Object, error) {
	if strings.HasPrefix(strings.TrimSpace(front), "{") && json.Valid([]byte(front)) {
		return store.Decode([]byte(front))
	}
	if len(front) > maxYAML || strings.Count(front, "\n") > maxLines {
		return nil, errTooLong
	}
	tokens := lexer.Tokenize(strings.ReplaceAll(front, "@", plainAt))
	if len(tokens) > maxTokens {
		return nil, errTooLong
	}
	for _, t := range tokens {
		if t.Type == token.CommentType && t.Prev != nil && t.Prev.Position.Line == t.Position.Line &&
			(t.Prev.Type == token.StringType || t.Prev.Type == token.MappingValueType) && readsAsText(t.Value) {
			return nil, errorAt(t, "YAML would drop %.30q as a comment: put the whole value in quotes", "#"+t.Value)
		}
	}
	file, err := parser.Parse(tokens, 0)
	if e, ok := errors.AsType[yaml.Error](err); ok && e.GetToken() != nil {
		return nil, errorAt(e.GetToken(), "%s; a value with a colon or other marks in it needs quotes", e.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("in the front matter: %w", err)
	}
	if len(file.Docs) == 0 || len(file.Docs) == 1 && file.Docs[0].Body == nil {
		return store.Object{}, nil
	}
	value, err := valueOf(file.Docs[0].Body)
	fields, ok := value.(map[string]any)
	if err == nil && (!ok || len(file.Docs) > 1) {
		err = errors.New("the front matter must be lines such as `priority: high`")
	}
	return fields, err
}

// readsAsText reports whether what follows a # could be more of the value, as in "issue #42" or "no. # 5".
func readsAsText(comment string) bool {
	words := strings.TrimLeft(comment, " \t#")
	return words != "" && (words == comment || words[0] >= '0' && words[0] <= '9' && !strings.Contains(words, " "))
}

// plainAt stands for @ while YAML is parsed. YAML lets no value start with that, but people write `assignee: @ann`.
// It is a noncharacter, which no text has.
const plainAt = "\ufdd0"

func withAt(text string) string { return strings.ReplaceAll(text, plainAt, "@") }

func errorAt(t *token.Token, format string, args ...any) error {
	return fmt.Errorf("in the front matter, on line %d: %s", t.Position.Line, withAt(fmt.Sprintf(format, args...)))
}

// valueOf is the parser's tree as JSON. The library's decoder would round numbers.
func valueOf(node ast.Node) (_ any, err error) {
	switch n := node.(type) {
	case nil, *ast.NullNode:
		return nil, nil
	case *ast.BoolNode:
		return n.Value, nil
	case *ast.LiteralNode:
		return withAt(n.Value.Value), nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		t := n.GetToken()
		quoted := t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		if !quoted && strings.IndexAny(t.Value, "-0123456789") == 0 && json.Valid([]byte(t.Value)) {
			return json.Number(strings.TrimSpace(t.Value)), nil
		}
		return withAt(t.Value), nil // also such as 007, which JSON has no number for
	case *ast.SequenceNode:
		list := make([]any, len(n.Values))
		for i, item := range n.Values {
			if list[i], err = valueOf(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	case *ast.MappingNode:
		object := map[string]any{}
		for _, pair := range n.Values {
			if _, err := valueOf(pair.Key); err != nil {
				return nil, err
			}
			if object[withAt(pair.Key.GetToken().Value)], err = valueOf(pair.Value); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	return nil, errorAt(node.GetToken(), "a record can hold no YAML %s: put the value in quotes", strings.ToLower(node.Type().String()))
}
