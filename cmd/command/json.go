package command

import (
	"bytes"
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

// JSONList writes what PrintJSON would for a list, an item at a time.
type JSONList struct {
	Out   io.Writer
	begun bool
}

// Add writes an item.
func (l *JSONList) Add(value any) error {
	item := bytes.NewBufferString(",\n  ")
	if !l.begun {
		item.Bytes()[0], l.begun = '[', true
	}
	encoder := NewEncoder(item)
	encoder.SetIndent("  ", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := l.Out.Write(bytes.TrimSuffix(item.Bytes(), []byte("\n")))
	return err
}

// Close ends the list.
func (l *JSONList) Close() error {
	end := "\n]\n"
	if !l.begun {
		end = "[]\n"
	}
	_, err := io.WriteString(l.Out, end)
	return err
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
