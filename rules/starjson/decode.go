package starjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"ragtime/score"
)

// maxDigits bounds an integer's length, because converting one takes more than linear time.
// A longer one becomes a float that keeps its spelling.
const maxDigits = 4000

// Decode returns the Starlark value of a JSON text.
func (c *Codec) Decode(text []byte) (starlark.Value, error) {
	v, err := parse(text)
	if err != nil {
		return nil, err
	}
	return c.ToStarlark(v), nil
}

func parse(text []byte) (v any, err error) {
	// A Decoder alone would accept anything after the first value.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	}
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	return v, d.Decode(&v)
}

// Normalize turns any value that encoding/json can write into what it would read back, with json.Number for numbers.
func Normalize(v any) (any, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// ToStarlark returns a fresh Starlark value for decoded JSON. Integers are exact, and a dict's keys are sorted.
func (c *Codec) ToStarlark(v any) starlark.Value { return c.toStarlark(v, place{}) }

func (c *Codec) toStarlark(v any, at place) starlark.Value {
	switch v := v.(type) {
	case nil:
		return starlark.None
	case bool:
		return starlark.Bool(v)
	case string:
		return starlark.String(v)
	case json.Number:
		return c.number(v, at)
	case map[string]any:
		return c.dict(v)
	case score.Object:
		if v == nil {
			return starlark.None
		}
		return c.dict(v)
	case []any:
		list := starlark.NewList(make([]starlark.Value, 0, len(v)))
		for i, item := range v {
			_ = list.Append(c.toStarlark(item, place{in: list, index: i})) // a fresh list is not frozen
		}
		return list
	}
	normal, _ := Normalize(v) // what JSON cannot hold is None
	return c.toStarlark(normal, at)
}

func (c *Codec) dict(object map[string]any) starlark.Value {
	dict := starlark.NewDict(len(object))
	keys := slices.AppendSeq(make([]string, 0, len(object)), maps.Keys(object))
	slices.Sort(keys)
	for _, key := range keys {
		_ = dict.SetKey(starlark.String(key), c.toStarlark(object[key], place{in: dict, key: key})) // a fresh dict takes any string
	}
	return dict
}

func (c *Codec) number(n json.Number, at place) starlark.Value {
	text := string(n)
	if !strings.ContainsAny(text, ".eE") && text != "-0" && len(text) <= maxDigits {
		if small, err := strconv.ParseInt(text, 10, 64); err == nil {
			return starlark.MakeInt64(small)
		}
		if large, ok := new(big.Int).SetString(text, 10); ok {
			return starlark.MakeBigInt(large)
		}
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, which keeps its spelling
	c.remember(at, f, n)
	return starlark.Float(f)
}
