package remote

import (
	"bytes"
	"io"
	"strings"

	"ragtime/tui/outer"
)

// tail keeps the end of a stream, in which to find what may be split between two writes.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4096
	*t = append((*t)[max(0, len(*t)-kept):], p...)
	return len(p), nil
}

// farOutput passes on the far command's standard output, and nothing that came before it.
type farOutput struct {
	to      io.Writer
	onReady func()

	seen            tail
	state, detail   string // as farScript said them
	hasTheTerminal  bool   // the UI has taken it over, and not given it back
	everHadTerminal bool
}

// version is the far rt's, if farScript has said it.
func (o *farOutput) version() string {
	version, _, _ := strings.Cut(strings.TrimPrefix(o.detail, "rt "), " ")
	return version
}

func (o *farOutput) Write(p []byte) (int, error) {
	_, _ = o.seen.Write(p)
	rest := p
	if o.state == "" {
		_, after, _ := bytes.Cut(o.seen, []byte(mark))
		line, after, whole := bytes.Cut(after, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		if o.state, o.detail, _ = strings.Cut(strings.TrimSpace(string(line)), " "); o.state == "ready" {
			o.onReady()
		}
		rest = after
	}
	if entered, left := bytes.LastIndex(o.seen, []byte(outer.Enter)), bytes.LastIndex(o.seen, []byte(outer.Leave)); entered != left {
		o.hasTheTerminal, o.everHadTerminal = entered > left, true
	}
	_, err := o.to.Write(rest)
	return len(p), err
}
