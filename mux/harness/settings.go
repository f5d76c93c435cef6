package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

// settings is a JSON file of the user's. Edits keep its order, spacing and
// comments, and taking an edit back restores its bytes.
type settings struct {
	path    string
	bom     string
	newline string
	root    hujson.Value
}

// readSettings reads a file. One that is missing or blank has no settings.
func readSettings(path string) (*settings, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseSettings(path, data)
}

func parseSettings(path string, data []byte) (*settings, error) {
	s := &settings{path: path, newline: "\n"}
	if rest, found := bytes.CutPrefix(data, []byte(byteOrderMark)); found {
		s.bom, data = byteOrderMark, rest
	}
	if bytes.Contains(data, []byte("\r\n")) {
		s.newline = "\r\n"
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{\n}\n")
	}
	var err error
	if s.root, err = hujson.Parse(data); err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %w", path, err)
	}
	if s.root.Value.Kind() != '{' {
		return nil, fmt.Errorf("%s must hold a JSON object", path)
	}
	return s, nil
}

func (s *settings) String() string { return string(s.root.Pack()) }

// text returns the string at a JSON pointer, or "".
func (s *settings) text(pointer string) string {
	if v := s.root.Find(pointer); v != nil && v.Value.Kind() == '"' {
		return v.Value.(hujson.Literal).String()
	}
	return ""
}

// part returns the JSON at a pointer, or "".
func (s *settings) part(pointer string) string {
	if v := s.root.Find(pointer); v != nil {
		return v.String()
	}
	return ""
}

func (s *settings) setText(pointer, text string) { s.root.Find(pointer).Value = hujson.String(text) }

// add appends a value to the list at a path of keys, making what is missing.
func (s *settings) add(value any, path ...string) error {
	v, err := s.ensure([]any{}, path...)
	if err != nil {
		return err
	}
	list, ok := v.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%s: %s must be a list", s.path, strings.Join(path, "."))
	}
	if len(list.Elements) == 0 && len(list.AfterExtra) == 0 {
		list.AfterExtra = s.indent(len(path))
	}
	element := s.encode(value, len(path)+1)
	element.BeforeExtra = s.indent(len(path) + 1)
	list.Elements = append(list.Elements, element)
	return nil
}

// ensure returns the value at a path of keys, after setting it if it is missing.
func (s *settings) ensure(value any, path ...string) (*hujson.Value, error) {
	v := &s.root
	for depth, key := range path {
		object, ok := v.Value.(*hujson.Object)
		if !ok {
			return nil, fmt.Errorf("%s: %s must be an object", s.path, strings.Join(path[:depth], "."))
		}
		if v.Find(pointerTo(key)) == nil {
			if len(object.Members) == 0 && len(object.AfterExtra) == 0 && depth > 0 {
				object.AfterExtra = s.indent(depth)
			}
			member := hujson.ObjectMember{
				Name:  hujson.Value{BeforeExtra: s.indent(depth + 1), Value: hujson.String(key)},
				Value: hujson.Value{Value: &hujson.Object{}},
			}
			if depth == len(path)-1 {
				member.Value = s.encode(value, len(path))
			}
			member.Value.BeforeExtra = hujson.Extra(" ")
			object.Members = append(object.Members, member)
		}
		v = v.Find(pointerTo(key))
	}
	return v, nil
}

func pointerTo(key string) string {
	return "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
}

func (s *settings) indent(depth int) hujson.Extra {
	return hujson.Extra(s.newline + strings.Repeat("  ", depth))
}

// encode takes this package's own types, which always encode.
func (s *settings) encode(value any, depth int) hujson.Value {
	data, _ := json.MarshalIndent(value, strings.Repeat("  ", depth), "  ")
	v, _ := hujson.Parse(bytes.ReplaceAll(data, []byte("\n"), []byte(s.newline)))
	return v
}

// prune removes the members and elements of v for which drop is true, and
// reports whether that emptied it.
func prune(v *hujson.Value, drop func(key string, child *hujson.Value) bool) (emptied bool) {
	if v == nil {
		return false
	}
	switch parent := v.Value.(type) {
	case *hujson.Object:
		had := len(parent.Members)
		parent.Members = slices.DeleteFunc(parent.Members, func(m hujson.ObjectMember) bool {
			return drop(m.Name.Value.(hujson.Literal).String(), &m.Value)
		})
		return had > 0 && len(parent.Members) == 0
	case *hujson.Array:
		had := len(parent.Elements)
		parent.Elements = slices.DeleteFunc(parent.Elements, func(e hujson.Value) bool { return drop("", &e) })
		return had > 0 && len(parent.Elements) == 0
	}
	return false
}

func (s *settings) save() error { return saveFile(s.path, s.bom+s.String()) }

// saveFile replaces a file, or the one that it links to, and keeps its mode.
func saveFile(path, content string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
