package lib

import (
	"errors"

	"go.starlark.net/starlark"
)

// TextName is that of the function that a value passes through before it is made text. No script can spell it.
const TextName = "<text>"

// boundedText returns its argument, unless that is too large to spell out. A small list that holds
// another many times over could otherwise fill the memory within one step.
func boundedText(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	if room := (textRoom{left: maxValue}); !room.take(args[0]) {
		return nil, errors.New(valueTooLarge)
	}
	return args[0], nil
}

type textRoom struct {
	left, depth int
	open        map[starlark.Value]bool // the lists and dicts that are being spelt out, which show as ... within themselves
}

// take counts about the length of a value's text, and stops as soon as that does not fit.
func (r *textRoom) take(v starlark.Value) (fits bool) {
	const perItem, maxDepth = 4, 10_000
	r.left -= perItem
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxDepth { // the stack would overflow first, which nothing survives
		return false
	}
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		r.left -= starlark.Len(v)
		return r.left >= 0
	case *starlark.List, *starlark.Dict:
		if r.open[v] {
			return r.left >= 0
		}
		if r.open == nil {
			r.open = map[starlark.Value]bool{}
		}
		r.open[v] = true
		defer delete(r.open, v)
	case starlark.Tuple, *starlark.Set:
	default:
		return r.left >= 0
	}
	if dict, ok := v.(*starlark.Dict); ok {
		for key, item := range dict.Entries() {
			if !r.take(key) || !r.take(item) {
				return false
			}
		}
		return r.left >= 0
	}
	for item := range starlark.Elements(v.(starlark.Iterable)) {
		if !r.take(item) {
			return false
		}
	}
	return r.left >= 0
}
