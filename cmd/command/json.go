package command

import (
	"encoding/json"
	"io"
	"reflect"

	"ragtime/term"
)

// PrintJSON writes value as indented JSON. A nil list is written as an empty one.
func (c *Call) PrintJSON(value any) error {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.IsNil() {
		value = []struct{}{}
	}
	encoder := NewEncoder(c.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// NewEncoder writes JSON that is fit for a terminal. JSON itself allows DEL, the C1 controls and
// the marks that reorder text to stand unescaped.
func NewEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(escaper{out})
	encoder.SetEscapeHTML(false)
	return encoder
}

// escaper relies on the encoder to write each value whole, so that no character is split.
type escaper struct{ out io.Writer }

func (e escaper) Write(value []byte) (int, error) {
	_, err := e.out.Write(term.SafeJSON(value))
	return len(value), err
}
