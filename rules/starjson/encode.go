package starjson

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"

	"ragtime/score/store"
)

const (
	// maxDepth bounds nesting, which also stops a value that contains itself.
	maxDepth = 1000
	// maxSize bounds the result: a few lists that share their elements can stand for terabytes.
	maxSize = 64 << 20
	// valueSize is what each value counts towards maxSize, besides its text.
	valueSize = 16
)

// Encode returns compact JSON, with sorted keys.
func (c *Codec) Encode(v starlark.Value) ([]byte, error) {
	value, err := c.FromStarlark(v)
	if err != nil {
		return nil, err
	}
	return store.Encode(value)
}

// FromStarlark returns decoded JSON for None, a bool, number or string, or a list, tuple, set or dict of those.
func (c *Codec) FromStarlark(v starlark.Value) (any, error) {
	e := encoder{codec: c}
	return e.value(v, place{}, 0)
}

type encoder struct {
	codec *Codec
	size  int
}

func (e *encoder) value(v starlark.Value, at place, depth int) (any, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("the value contains itself, or is nested more than %d levels deep", maxDepth)
	}
	if e.size += valueSize; e.size > maxSize {
		return nil, fmt.Errorf("the value is larger than %d MiB", maxSize>>20)
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.Int:
		return json.Number(e.text(v.String())), nil
	case starlark.Float:
		return e.float(v, at)
	case starlark.String:
		return e.text(string(v)), nil
	case *starlark.Dict:
		return e.object(v, depth)
	case *starlark.List:
		return e.array(v, v, depth)
	case starlark.Sequence:
		return e.array(v, nil, depth)
	}
	return nil, fmt.Errorf("JSON cannot hold a value of type %s", v.Type())
}

// text counts s, and mends half a character, which slicing a string can leave.
func (e *encoder) text(s string) string {
	e.size += len(s)
	return strings.ToValidUTF8(s, "\uFFFD")
}

func (e *encoder) float(f starlark.Float, at place) (any, error) {
	if text, ok := e.codec.spelling(at, float64(f)); ok {
		return text, nil
	}
	if math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) {
		return nil, fmt.Errorf("JSON cannot hold the number %s", f)
	}
	return json.Number(f.String()), nil
}

func (e *encoder) object(dict *starlark.Dict, depth int) (any, error) {
	object := make(map[string]any, dict.Len())
	for k, v := range dict.Entries() {
		key, ok := k.(starlark.String)
		if !ok {
			return nil, fmt.Errorf("a JSON key must be a string, not %s", k.Type())
		}
		value, err := e.value(v, place{in: dict, key: string(key)}, depth+1)
		if err != nil {
			return nil, err
		}
		object[e.text(string(key))] = value
	}
	return object, nil
}

// array converts seq, whose floats are looked up under list. That is nil for a tuple, which cannot be a map key.
func (e *encoder) array(seq starlark.Sequence, list starlark.Value, depth int) (any, error) {
	array := []any{}
	for v := range starlark.Elements(seq) {
		value, err := e.value(v, place{in: list, index: len(array)}, depth+1)
		if err != nil {
			return nil, err
		}
		array = append(array, value)
	}
	return array, nil
}
