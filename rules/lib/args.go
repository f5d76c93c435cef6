package lib

import (
	"errors"
	"fmt"

	"github.com/kballard/go-shellquote"
	"go.starlark.net/starlark"

	"ragtime/score"
)

// object is an argument that is a dict of JSON values.
type object struct {
	score.Object
	run *Run
}

func (o *object) Unpack(v starlark.Value) error {
	if _, ok := v.(*starlark.Dict); !ok {
		return fmt.Errorf("got %s, want dict", v.Type())
	}
	data, err := o.run.codec.FromStarlark(v)
	o.Object, _ = data.(map[string]any)
	return err
}

// words is an argument that is a string, or a list of strings.
type words []string

func (w *words) Unpack(v starlark.Value) error {
	list, ok := v.(starlark.Iterable)
	if !ok {
		list = starlark.Tuple{v}
	}
	for item := range starlark.Elements(list) {
		word, ok := item.(starlark.String)
		if !ok {
			return fmt.Errorf("got %s, want a string or a list of strings", item.Type())
		}
		*w = append(*w, string(word))
	}
	return nil
}

// commandLine is an argument that is a list of words, or a line that is split as a shell would. No
// shell runs it, so text from a record stays text.
type commandLine []string

func (c *commandLine) Unpack(v starlark.Value) (err error) {
	if line, ok := v.(starlark.String); ok {
		*c, err = shellquote.Split(string(line))
	} else {
		err = (*words)(c).Unpack(v)
	}
	if err == nil && len(*c) == 0 {
		return errors.New("it is empty")
	}
	return err
}

// recordKey is an argument that names a record: (table, id), or (table, id, key) if the table has a dyn_key.
type recordKey score.Key

func (k *recordKey) Unpack(v starlark.Value) error {
	var parts words
	if err := parts.Unpack(v); err != nil || len(parts) < 2 || len(parts) > 3 {
		return errors.New("want (table, id) or (table, id, key)")
	}
	parts = append(parts, "")
	*k = recordKey{Table: parts[0], ID: parts[1], Scope: parts[2]}
	return nil
}

// maxText bounds what one call says to an agent or a person. It is the size of a record.
const maxText = 1 << 20

// message is an argument that is text for an agent or a person.
type message string

func (m *message) Unpack(v starlark.Value) error {
	text, ok := v.(starlark.String)
	switch {
	case !ok:
		return fmt.Errorf("got %s, want string", v.Type())
	case len(text) > maxText:
		return fmt.Errorf("longer than the limit of %d MiB", maxText>>20)
	}
	*m = message(text)
	return nil
}
