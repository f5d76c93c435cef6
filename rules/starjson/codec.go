// Package starjson converts between decoded JSON and Starlark without changing what was written.
//
// Starlark's own json module respells floats and writes invalid JSON for DEL, so a record that
// passed through it would not read back as it was saved.
package starjson

import (
	"encoding/json"
	"math"

	"go.starlark.net/starlark"
)

// A Codec remembers how the floats that it gave to Starlark were spelled, and spells them the same
// way when they come back.
// The zero value is ready to use. Use one for one event: it keeps what it made alive.
type Codec struct {
	spellings map[spot]json.Number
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

func (c *Codec) remember(at place, f float64, text json.Number) {
	if c.spellings == nil {
		c.spellings = map[spot]json.Number{}
	}
	bits := math.Float64bits(f)
	c.spellings[spot{at, bits}] = text
	c.spellings[spot{bits: bits}] = text
}

func (c *Codec) spelling(at place, f float64) (json.Number, bool) {
	bits := math.Float64bits(f)
	if text, ok := c.spellings[spot{at, bits}]; ok {
		return text, true
	}
	text, ok := c.spellings[spot{bits: bits}]
	return text, ok
}
