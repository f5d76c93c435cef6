package starjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// maxDigits bounds an integer's length, because converting one takes more than linear time.
// A longer one becomes a float that keeps its spelling.
const maxDigits = 4000

// Decode returns the Starlark value of a JSON text. Integers are exact.
func (c *Codec) Decode(data []byte) (starlark.Value, error) {
	if !json.Valid(data) {
		return nil, fmt.Errorf("not JSON: %w", json.Unmarshal(data, new(json.RawMessage)))
	}
	if !utf8.Valid(data) {
		return nil, errors.New("not JSON: the text is not UTF-8")
	}
	d := decoder{codec: c, text: string(data)}
	return d.value(place{}), nil
}

// A decoder walks a text that is known to be valid.
type decoder struct {
	codec *Codec
	text  string
	pos   int
}

// next skips to the next byte that starts a value or ends a container.
func (d *decoder) next() byte {
	for {
		switch b := d.text[d.pos]; b {
		case ' ', '\t', '\r', '\n', ',', ':':
			d.pos++
		default:
			return b
		}
	}
}

func (d *decoder) value(at place) starlark.Value {
	switch d.next() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return starlark.String(d.string())
	case 't':
		d.pos += len("true")
		return starlark.True
	case 'f':
		d.pos += len("false")
		return starlark.False
	case 'n':
		d.pos += len("null")
		return starlark.None
	}
	return d.number(at)
}

func (d *decoder) object() starlark.Value {
	dict := new(starlark.Dict)
	for d.pos++; d.next() != '}'; {
		key := d.string()
		_ = dict.SetKey(starlark.String(key), d.value(place{in: dict, key: key})) // a fresh dict takes any string
	}
	d.pos++
	return dict
}

func (d *decoder) array() starlark.Value {
	list := new(starlark.List)
	for d.pos++; d.next() != ']'; {
		_ = list.Append(d.value(place{in: list, index: list.Len()})) // a fresh list is not frozen
	}
	d.pos++
	return list
}

func (d *decoder) number(at place) starlark.Value {
	start := d.pos
	for d.pos < len(d.text) && strings.IndexByte("0123456789+-.eE", d.text[d.pos]) >= 0 {
		d.pos++
	}
	text := d.text[start:d.pos]
	if !strings.ContainsAny(text, ".eE") && text != "-0" && len(text) <= maxDigits {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return starlark.MakeInt64(n)
		}
		n, _ := new(big.Int).SetString(text, 10)
		return starlark.MakeBigInt(n)
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, which keeps its spelling
	d.codec.remember(at, f, text)
	return starlark.Float(f)
}

func (d *decoder) string() string {
	var out []byte
	for d.pos++; ; {
		n := strings.IndexAny(d.text[d.pos:], `"\`)
		run, end := d.text[d.pos:d.pos+n], d.text[d.pos+n]
		d.pos += n + 1
		switch {
		case end == '\\':
			out = d.escape(append(out, run...))
		case out == nil:
			return run
		default:
			return string(append(out, run...))
		}
	}
}

// escape appends what the escape sequence after a backslash stands for.
func (d *decoder) escape(out []byte) []byte {
	kind := d.text[d.pos]
	d.pos++
	if kind != 'u' {
		return append(out, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, kind)])
	}
	r := hexRune(d.text[d.pos:])
	d.pos += 4
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(out, r)
	}
	if low, ok := strings.CutPrefix(d.text[d.pos:], `\u`); ok {
		if pair := utf16.DecodeRune(r, hexRune(low)); pair != utf8.RuneError {
			d.pos += 6
			return utf8.AppendRune(out, pair)
		}
	}
	// An unpaired surrogate is kept as WTF-8, which the encoder turns back into its escape.
	return append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

func hexRune(s string) rune {
	n, _ := strconv.ParseUint(s[:4], 16, 16)
	return rune(n)
}
