package starjson

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// maxSize bounds the output: a few lists that share their elements can stand for terabytes.
const maxSize = 64 << 20

// Encode returns compact JSON for None, a bool, number or string, or a list, tuple, set or dict of
// those. A dict's keys must be strings, and keep their order.
func (c *Codec) Encode(v starlark.Value) ([]byte, error) {
	e := encoder{codec: c, out: make([]byte, 0, 256)}
	err := e.value(v, place{}, 0)
	return e.out, err
}

type encoder struct {
	codec *Codec
	out   []byte
}

func (e *encoder) value(v starlark.Value, at place, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the value contains itself, or is nested more than %d levels deep", maxDepth)
	}
	if len(e.out) > maxSize {
		return fmt.Errorf("the value is larger than %d MiB", maxSize>>20)
	}
	switch v := v.(type) {
	case starlark.NoneType:
		e.out = append(e.out, "null"...)
	case starlark.Bool:
		e.out = strconv.AppendBool(e.out, bool(v))
	case starlark.Int:
		e.out = append(e.out, v.String()...)
	case starlark.Float:
		return e.float(v, at)
	case starlark.String:
		e.string(string(v))
	case *starlark.Dict:
		return e.object(v, depth)
	case *starlark.List:
		return e.array(v, v, depth)
	case starlark.Sequence:
		return e.array(v, nil, depth)
	default:
		return fmt.Errorf("JSON cannot hold a value of type %s", v.Type())
	}
	return nil
}

func (e *encoder) float(f starlark.Float, at place) error {
	text, ok := e.codec.spelling(at, float64(f))
	if !ok {
		if math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) {
			return fmt.Errorf("JSON cannot hold the number %s", f)
		}
		text = f.String()
	}
	e.out = append(e.out, text...)
	return nil
}

func (e *encoder) object(dict *starlark.Dict, depth int) error {
	e.out = append(e.out, '{')
	for i, item := range dict.Items() {
		key, ok := item[0].(starlark.String)
		if !ok {
			return fmt.Errorf("a JSON key must be a string, not the %s %s", item[0].Type(), item[0])
		}
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.string(string(key))
		e.out = append(e.out, ':')
		if err := e.value(item[1], place{in: dict, key: string(key)}, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

// array writes seq, whose floats are looked up under list. That is nil for a tuple, which cannot be a map key.
func (e *encoder) array(seq starlark.Sequence, list starlark.Value, depth int) error {
	e.out = append(e.out, '[')
	iter := seq.Iterate()
	defer iter.Done()
	var v starlark.Value
	for i := 0; iter.Next(&v); i++ {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.value(v, place{in: list, index: i}, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

func (e *encoder) string(s string) {
	out := append(e.out, '"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		case r == utf8.RuneError && startsWithSurrogate(s):
			out = fmt.Appendf(out, `\u%04x`, 0xD000|rune(s[1]&0x3F)<<6|rune(s[2]&0x3F))
			size = 3
		default:
			out = utf8.AppendRune(out, r) // half a character, as slicing can leave, becomes U+FFFD
		}
		s = s[size:]
	}
	e.out = append(out, '"')
}

func startsWithSurrogate(s string) bool {
	return len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80
}
