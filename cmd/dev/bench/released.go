package main

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

func init() { suites["released"] = benchBesideReleased }

var released = flag.String("released", "", "an earlier binary, for the suite `released` to measure beside")

// inReleased is Ragtime as the binary that -released names.
const inReleased contender = "released"

// A turn is one thing that is timed, and how many times each contender does it in a round.
type turn struct {
	what, unit string
	times      int
	take       func(*userTerminal) float64
}

// benchBesideReleased holds a change to within a tenth of an earlier build, on the paths that users feel most.
// A machine's speed drifts by more than that in a few seconds, so the two alternate at every single measurement.
func benchBesideReleased(b *bench) error {
	if *released == "" {
		fmt.Println("| not measured: name a binary with RELEASED=PATH | | | | |")
		return nil
	}
	if err := errors.Join(writeWorkloads(b), b.install(&b.rt, "new"), b.install(released, "old")); err != nil {
		return err
	}
	flood := func(key byte) func(*userTerminal) float64 {
		return func(t *userTerminal) float64 {
			defer t.drain(50 * time.Millisecond)
			return t.press(key).Seconds()
		}
	}
	turns := []turn{
		{"key to echo", "ms", 30, func(t *userTerminal) float64 { return inMilliseconds(t.typeKeys(1)) }},
		{newPane, "ms", 12, func(t *userTerminal) float64 {
			milliseconds, _ := t.timeCommand(pair("sh new --name brief --", "", "cat"))
			t.timeCommand(pair("sh kill brief", ""))
			t.drain(10 * time.Millisecond)
			return milliseconds
		}},
		{"`cat` of 30 MB, plain", "s", 2, flood(keyPlain)},
		{"`cat` of 30 MB, coloured", "s", 2, flood(keyColoured)},
	}
	r, order := readings{}, []contender{inRagtime, inReleased}
	for range b.scaled(6) {
		if err := takeTurns(b, order, turns, r); err != nil {
			return err
		}
		slices.Reverse(order)
	}
	for _, s := range turns {
		r.print(s.what, s.unit, inReleased, 1.1)
	}
	return nil
}

// install puts a copy in a program's place. A file that the linker has just written starts more slowly than a copy
// of it, and a peer is such a copy.
func (b *bench) install(program *string, folder string) error {
	from := *program
	*program = filepath.Join(b.dir, folder, "rt")
	if output, err := exec.Command("install", "-D", from, *program).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// takeTurns is one round, in a fresh session of each contender.
func takeTurns(b *bench, order []contender, turns []turn, r readings) (err error) {
	var terminals []*userTerminal
	for _, who := range order {
		t, failed := openTerminal(b, who)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, t.close()) }()
		terminals = append(terminals, t)
	}
	for _, s := range turns {
		for range s.times {
			for _, t := range terminals {
				r.recorder(t.who)(s.what, s.take(t))
			}
		}
	}
	return nil
}
