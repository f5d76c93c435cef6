package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() { suites["views"] = benchViews }

// fillRule makes a hundred tasks, over five states, for each file that is written to fill/.
const fillRule = `name: fill
vfs: [{root: fill, table: fill, dirs: [{writable: true}]}]
match: {event: vfs-write, vfs_path: fill/*}
actions:
  - script: |
      states = ["inbox", "pending", "blocked", "done", "failed"]
      for i in range(100):
          db.table("tasks").upsert("%s-%d" % (event.id, i), {"title": "One of many tasks", "state": states[i % 5]})
`

// gesture is timed from its keys until the terminal is sent its sign. before and after are not timed.
type gesture struct {
	what, before, keys, sign, after string
	scans                           bool // it reads every task, and so has no target
}

const escape = "\x1b"

var gestures = []gesture{
	{what: "open the task list", keys: prefixKey + "t", sign: "▸", after: "q"},
	{what: "open the overview", keys: prefixKey + "O", sign: "OVERVIEW", after: "q"},
	{what: "open the board", keys: prefixKey + "b", sign: "BOARD", after: "q"},
	{what: "a key while a filter runs", before: prefixKey + "t/needle", keys: "\r?", sign: "Keys", after: "qq"},
	{what: "a filter's result", before: prefixKey + "t/needle", keys: "\r", sign: "NEEDLE", after: "q", scans: true},
	{what: "open the messages", keys: prefixKey + "m", sign: "anyone", after: escape},
	{what: "open what needs you", keys: prefixKey + "N", sign: "YOU", after: escape},
	{what: "open the trace", keys: prefixKey + "e", sign: "TRACE", after: "q"},
	{what: "open the chooser", keys: prefixKey + "w", sign: "Windows", after: escape},
	{what: "open the palette", keys: prefixKey + ":", sign: "check-log", after: escape},
	{what: "find the oldest line in copy mode", before: prefixKey + "[", keys: "?oldest\r", sign: "FOUND", after: "q"},
}

// benchViews times the UI over many tasks, beside itself over a few. For each thousand tasks there are
// also ten unread messages, a pane, and ninety lines of scrollback.
func benchViews(b *bench) error {
	const few = 100
	many, rounds := 100_000, 5
	if b.quick {
		many, rounds = 5_000, 3
	}
	small, err := timeGestures(b, few, rounds)
	if err != nil {
		return err
	}
	large, err := timeGestures(b, many, rounds)
	if err != nil {
		return err
	}
	for i, g := range gestures {
		row := result{what: fmt.Sprintf("%s, %d tasks", g.what, many), unit: "ms", ours: large[i], peerName: fmt.Sprint(few, " tasks"), peer: small[i]}
		if !g.scans {
			row.ceiling = 50
		}
		row.print()
	}
	return nil
}

// timeGestures returns the median of each, in ms.
func timeGestures(b *bench, tasks, rounds int) (medians []float64, err error) {
	t, err := openTerminal(b, inRagtime)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	if err := os.WriteFile(filepath.Join(t.home, "rt", "rules", "fill.yaml"), []byte(fillRule), 0o600); err != nil {
		return nil, err
	}
	run := func(args ...string) {
		cmd := t.command(args...)
		cmd.Stdin = strings.NewReader("{}")
		if out, err := cmd.CombinedOutput(); err != nil && t.err == nil {
			t.err = fmt.Errorf("%s: %w: %s", cmd, err, out)
		}
		t.drain(time.Millisecond)
	}
	for deadline := time.Now().Add(10 * time.Second); t.command("fs", "ls", "fill").Run() != nil && time.Now().Before(deadline); {
		t.drain(10 * time.Millisecond) // until the rule is loaded
	}
	for i := 0; i < tasks/100 && t.err == nil; i++ {
		run("fs", "write", fmt.Sprintf("fill/%d.json", i))
	}
	run("task", "add", "NEEDLE")
	for i := 0; i <= tasks/100 && t.err == nil; i++ {
		if run("send", "human", "hello"); i%10 == 0 {
			run("sh", "new", "--", "cat")
		}
	}
	lines := "\noldest FOUND\n" + strings.Repeat("a line of output\n", screenRows+tasks*9/100)
	t.err = errors.Join(t.err, os.WriteFile(filepath.Join(b.dir, fillFile), []byte(lines), 0o600))
	t.press(keyFill)
	for _, g := range gestures {
		var samples []float64
		for range rounds {
			t.send(g.before)
			t.drain(100 * time.Millisecond)
			start := time.Now()
			t.send(g.keys)
			t.await(g.sign)
			samples = append(samples, time.Since(start).Seconds()*1000)
			t.send(g.after)
			if t.drain(100 * time.Millisecond); strings.Contains(g.before, "/") {
				t.drain(time.Duration(tasks) * 10 * time.Microsecond) // a filter that was left must not slow the next round
			}
		}
		medians = append(medians, median(samples))
	}
	return medians, nil
}
