package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Each suite runs Ragtime and tmux attached to a 200x50 terminal, in alternating
// rounds, and reports medians. Ragtime has its default settings: the sidebar is
// shown and output.log is written.
func init() {
	suites["terminal-flood"] = benchFlood
	suites["terminal-typing"] = benchTyping
	suites["terminal-memory"] = benchPaneMemory
	suites["terminal-idle"] = benchIdle
}

const scrollbackLines = 10_000

// readings are each contender's samples of each measure.
type readings map[string]map[contender][]float64

func (r readings) row(what, unit string, peer contender) result {
	return result{what: what, unit: unit, ours: median(r[what][inRagtime]), peerName: string(peer), peer: median(r[what][peer])}
}

func (r readings) print(what, unit string, peer contender, atMost float64) {
	row := r.row(what, unit, peer)
	row.atMost = atMost
	row.print()
}

type recorder func(what string, value float64)

func (r readings) recorder(who contender) recorder {
	return func(what string, value float64) {
		if r[what] == nil {
			r[what] = map[contender][]float64{}
		}
		r[what][who] = append(r[what][who], value)
	}
}

// compete plays a scene in a fresh session of each contender, round after round.
func compete(b *bench, rounds int, who []contender, scene func(*userTerminal, recorder)) (readings, error) {
	if b.quick {
		rounds = 1
	}
	all := readings{}
	for range rounds {
		for _, c := range who {
			t, err := openTerminal(b, c)
			if err != nil {
				return nil, err
			}
			scene(t, all.recorder(c))
			if err := t.close(); err != nil {
				return nil, fmt.Errorf("%s: %w", c, err)
			}
		}
	}
	return all, nil
}

func writeWorkloads(b *bench) error {
	const size = 30e6
	line := append(bytes.Repeat([]byte("0123456789"), 8), '\n')
	for name, content := range map[string][]byte{
		plainFile:    plainText.generate(size, "\n"),
		colouredFile: colouredText.generate(size, "\n"),
		fillFile:     bytes.Repeat(line, scrollbackLines*12/10),
	} {
		if err := os.WriteFile(filepath.Join(b.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func benchFlood(b *bench) error {
	const plain, coloured, interrupt = "`cat` of 30 MB, plain", "`cat` of 30 MB, coloured", "ctrl-c during a flood"
	if err := writeWorkloads(b); err != nil {
		return err
	}
	r, err := compete(b, 3, []contender{inRagtime, inTmux, inBarePTY}, func(t *userTerminal, record recorder) {
		record(plain, t.press(keyPlain).Seconds())
		record(coloured, t.press(keyColoured).Seconds())
		for range 5 {
			t.send(string(keyFlood))
			t.drain(150 * time.Millisecond)
			record(interrupt, inMilliseconds(t.press('\x03')))
		}
	})
	if err != nil {
		return err
	}
	r.print(plain, "s", inTmux, 0.5)
	r.print(plain, "s", inBarePTY, 0)
	r.print(coloured, "s", inTmux, 0.6)
	r.print(coloured, "s", inBarePTY, 0)
	r.print(interrupt, "ms", inTmux, 0)
	return nil
}

func benchTyping(b *bench) error {
	const (
		quiet   = "key to echo"
		busy    = "key to echo, three streaming neighbours"
		flooded = "key to echo, a flooding neighbour"
		cpu     = "CPU with three streaming panes"
	)
	if err := writeWorkloads(b); err != nil {
		return err
	}
	const keys, watched = 60, 3 * time.Second
	r, err := compete(b, 3, []contender{inRagtime, inTmux}, func(t *userTerminal, record recorder) {
		record(quiet, inMilliseconds(t.typeKeys(keys)))
		for _, split := range []string{"%", `"`, "o" + prefixKey + `"`} { // a grid of four
			t.press(keyStream)
			t.addPane(split)
		}
		t.drain(2 * time.Second) // until the streams have filled their panes and scroll
		before := t.cpuTime()
		t.drain(watched)
		record(cpu, 100*float64(t.cpuTime()-before)/float64(watched))
		record(busy, inMilliseconds(t.typeKeys(keys)))
		t.send(string(keyFlood))
		t.addPane("%")
		record(flooded, inMilliseconds(t.typeKeys(keys)))
	})
	if err != nil {
		return err
	}
	r.print(quiet, "ms", inTmux, 1.2)
	r.print(busy, "ms", inTmux, 1.2)
	r.print(flooded, "ms", inTmux, 1.2)
	r.print(cpu, "%", inTmux, 1.2)
	return nil
}

func benchPaneMemory(b *bench) error {
	const first, further, panes = "server memory, one pane with full scrollback", "each further full pane", 10
	if err := writeWorkloads(b); err != nil {
		return err
	}
	r, err := compete(b, 3, []contender{inRagtime, inTmux}, func(t *userTerminal, record recorder) {
		t.press(keyFill)
		one := t.memoryMB("VmRSS")
		for range panes {
			t.addPane("c")
			t.press(keyFill)
		}
		record(first, one)
		record(further, (t.memoryMB("VmRSS")-one)/panes)
	})
	if err != nil {
		return err
	}
	one, each := r.row(first, "MB", inTmux), r.row(further, "MB", inTmux)
	one.ceiling, each.ceiling = 60, 6
	one.print()
	each.print()
	return nil
}

func benchIdle(b *bench) error {
	const what, panes, watched = "server wake-ups in 10 s, 50 idle panes", 50, 10 * time.Second
	r, err := compete(b, 1, []contender{inRagtime, inTmux}, func(t *userTerminal, record recorder) {
		for range panes - 1 {
			t.addPane("c")
		}
		t.drain(watched) // for what the last change set off
		before := t.wakeups()
		t.drain(watched)
		record(what, t.wakeups()-before)
	})
	if err != nil {
		return err
	}
	r.print(what, "", inTmux, 0)
	return nil
}
