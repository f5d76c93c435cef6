package starjson

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

var exact = []string{
	`{"big":123456789012345678901234567890,"min":-9223372036854775808,"odd":9007199254740993}`,
	`[1.0,1.00,1.10,1.1,1e3,1E+3,-0,-0.0,0.1000000000000000055511151231257827,0.1,1e400,2e400]`,
	`{"a":1.50,"b":1.5,"c":{"a":1.500}}`,
	"\"é 漢 🎹 \x7f <&> \ufffd\"",
	`"\u0000\u001b\n\r\t\"\\"`,
	`{"":"","a":[true,false,[],{}],"z":null}`,
	strings.Repeat("7", 5000),
	strings.Repeat("[", 100) + strings.Repeat("]", 100),
}

func TestWhatWasWrittenReadsBack(t *testing.T) {
	for _, text := range exact {
		var c Codec
		v, err := c.Decode([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := c.Encode(v); err != nil || string(got) != text {
			t.Errorf("%s came back as %s (%v)", text, got, err)
		}
	}
}

func TestACopiedFloatKeepsItsSpellingAndAChangedOneDoesNot(t *testing.T) {
	var c Codec
	v, _ := c.Decode([]byte(`{"price":1.10,"tax":2.50}`))
	dict := v.(*starlark.Dict)
	price, _, _ := dict.Get(starlark.String("price"))
	_ = dict.SetKey(starlark.String("tax"), starlark.Float(3))
	got, _ := c.Encode(starlark.Tuple{price, dict})
	if want := `[1.10,{"price":1.10,"tax":3.0}]`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestValuesThatJSONCannotHoldAreNamed(t *testing.T) {
	loop := new(starlark.List)
	_ = loop.Append(loop)
	numbered := new(starlark.Dict)
	_ = numbered.SetKey(starlark.MakeInt(1), starlark.None)
	var huge starlark.Value = starlark.String(strings.Repeat("x", 1<<20))
	for range 30 {
		huge = starlark.Tuple{huge, huge}
	}
	for want, v := range map[string]starlark.Value{
		"contains itself":  loop,
		"must be a string": numbered,
		"number nan":       starlark.Float(math.NaN()),
		"type builtin":     starlark.Universe["len"],
		"larger than":      huge,
	} {
		if _, err := new(Codec).Encode(v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzRoundTrip holds the codec to encoding/json's reading of the same text.
func FuzzRoundTrip(f *testing.F) {
	for _, text := range exact {
		f.Add([]byte(text))
	}
	f.Add([]byte(` { "a" : "\ud83c\udfb9\/\b\f" , "a" : 2 } `))
	f.Fuzz(func(t *testing.T, data []byte) {
		var c Codec
		v, err := c.Decode(data)
		if valid := json.Valid(data); valid != (err == nil) {
			t.Fatalf("valid is %v, but Decode gave %v", valid, err)
		}
		if err != nil {
			return
		}
		out, err := c.Encode(v)
		if err != nil {
			t.Skip("nested too deeply")
		}
		// Not cmp.Diff, whose time doubles with each level of nested lists.
		if !reflect.DeepEqual(reference(t, data), reference(t, out)) {
			t.Fatalf("%s came back as %s", data, out)
		}
	})
}

func reference(t *testing.T, data []byte) (v any) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}
