package lib

// log(value, ...) writes a line to the server's log at once, even if the event is then refused.
// print does the same. `rt rules test` shows the lines of a test that fails.

import (
	"strings"

	"go.starlark.net/starlark"
)

// A loop must not fill the disk.
const (
	maxLogLines = 100
	maxLogLine  = 4096
)

func (r *Run) print(_ *starlark.Thread, line string) {
	if r.logged++; r.logged > maxLogLines {
		return
	}
	if len(line) > maxLogLine {
		line = strings.ToValidUTF8(line[:maxLogLine], "") + "…"
	}
	r.guarded(func() { r.Log.Info(line, "rule", r.Tx.Rule) })
}
