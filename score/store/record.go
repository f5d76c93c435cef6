package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"ragtime/term"
)

// Object is a decoded JSON object. Its values are nil, bool, string,
// json.Number, []any and map[string]any. One that came from the store is
// shared: clone it before changing it.
type Object map[string]any

// Text returns a field that holds a string, or "".
func (o Object) Text(field string) string {
	s, _ := o[field].(string)
	return s
}

// The fields that the store keeps in every record.
const (
	FieldID      = "id"
	FieldVersion = "updated_at"
)

// Key names a record. Scope is the value of the table's scope field (a
// namespace's dyn_key), and empty in a table that has none.
type Key struct {
	Table string `json:"table"`
	Scope string `json:"scope,omitempty"`
	ID    string `json:"id"`
}

// Record is one version of a stored object. It never changes.
type Record struct {
	Key
	Data    Object // with id and updated_at
	Version int64  // updated_at: Unix milliseconds, rising strictly
	Seq     int64  // rises with the order of creation
	Author
	Since int64 // the version that the Process's unbroken run of changes began from

	body []byte // Data, encoded
}

// Author is who made a record's latest change.
type Author struct {
	Actor   string // a name, to show
	ActorID string // tells two sessions of one name apart
	Process int    // the program that saved it, or 0
}

// Body returns Data, or nil for a nil record.
func (r *Record) Body() Object {
	if r == nil {
		return nil
	}
	return r.Data
}

func (r *Record) text() string {
	if r == nil {
		return ""
	}
	return string(r.body)
}

// Pretty returns the record as its file shows it: sorted keys, two-space
// indentation and a final newline.
func (r *Record) Pretty() []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, r.body, "", "  ") // body came from Encode
	out.WriteByte('\n')
	return term.SafeJSON(out.Bytes())
}

// SameContent reports whether two bodies differ in nothing but their version.
// A nil body is a record that does not exist.
func SameContent(a, b Object) bool {
	if len(a) != len(b) {
		return false
	}
	for field, x := range a {
		if y, ok := b[field]; !ok || field != FieldVersion && !sameValue(x, y) {
			return false
		}
	}
	return true
}

func sameValue(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameValue)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameValue)
	}
	return a == b
}

// Encode returns compact JSON with sorted keys. Numbers keep their digits.
func Encode(v any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return out.Bytes()[:out.Len()-1], nil
}

// Decode parses the JSON object at the start of body.
func Decode(body []byte) (Object, error) {
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.UseNumber()
	var o map[string]any
	if err := dec.Decode(&o); err != nil {
		return nil, err
	}
	if o == nil {
		return nil, errors.New("null is not an object")
	}
	return o, nil
}
