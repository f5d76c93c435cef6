// Package starjson converts between JSON and Starlark without changing what was written.
//
// Starlark's own json module respells floats, writes invalid JSON for DEL and loses unpaired
// surrogates, so a record that passed through it would not read back as it was saved.
package starjson

import (
	"math"

	"go.starlark.net/starlark"
)

// maxDepth bounds nesting, which also stops a value that contains itself.
const maxDepth = 1000

// A Codec remembers how the floats that it decoded were spelled, and encodes them the same way.
// The zero value is ready to use. Use one for one event: it keeps what it decoded alive.
type Codec struct {
	spellings map[spot]string
}

// A spot is a float's value and its place. The place is zero for "anywhere", which serves a float
// that a script has copied elsewhere.
type spot struct {
	place
	bits uint64
}

// A place is a key of a dict or an index of a list.
type place struct {
	in    starlark.Value // a *Dict or a *List
	key   string
	index int
}

func (c *Codec) remember(at place, f float64, text string) {
	if c.spellings == nil {
		c.spellings = map[spot]string{}
	}
	bits := math.Float64bits(f)
	c.spellings[spot{at, bits}] = text
	c.spellings[spot{bits: bits}] = text
}

func (c *Codec) spelling(at place, f float64) (string, bool) {
	bits := math.Float64bits(f)
	if text, ok := c.spellings[spot{at, bits}]; ok {
		return text, true
	}
	text, ok := c.spellings[spot{bits: bits}]
	return text, ok
}
