package terminal

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/term"
)

// bare is a terminal with nothing between the test and rt's bytes.
type bare struct {
	rig          *rig.Rig
	master, line *os.File
	cmd          *exec.Cmd

	mu       sync.Mutex // held by a test to freeze the terminal
	emulator term.Emulator
	raw      []byte
	copied   string
}

func newBare(r *rig.Rig, cols, rows int) *bare {
	r.T.Helper()
	b := &bare{rig: r}
	var err error
	b.master, b.line, err = pty.Open()
	rig.Check(r.T, err)
	b.emulator, err = term.New(term.Options{Cols: cols, Rows: rows, Events: term.Events{
		Reply:     func(p []byte) { _, _ = b.master.Write(p) },
		Clipboard: func(text string) { b.copied = text },
	}})
	rig.Check(r.T, err)
	b.resize(cols, rows)
	r.T.Cleanup(func() { b.line.Close(); b.master.Close() })
	go b.read()
	return b
}

// attach runs rt on a new bare terminal.
func attach(r *rig.Rig, cols, rows int, args ...string) *bare {
	r.T.Helper()
	return newBare(r, cols, rows).run("rt", args...)
}

func (b *bare) run(program string, args ...string) *bare {
	b.rig.T.Helper()
	b.cmd = b.rig.Command(program, args...)
	b.cmd.Stdin, b.cmd.Stdout, b.cmd.Stderr = b.line, b.line, b.line
	b.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Check(b.rig.T, b.cmd.Start())
	return b
}

func (b *bare) read() {
	for buffer := make([]byte, 1<<16); ; {
		n, err := b.master.Read(buffer)
		if err != nil {
			return
		}
		b.with(func(e term.Emulator) {
			b.raw = append(b.raw, buffer[:n]...)
			_, _ = e.Write(buffer[:n])
		})
	}
}

func (b *bare) with(f func(term.Emulator)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f(b.emulator)
}

func (b *bare) resize(cols, rows int) {
	b.with(func(e term.Emulator) { e.Resize(cols, rows) })
	rig.Check(b.rig.T, pty.Setsize(b.master, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

// send writes all its parts at once, as fast typing would arrive.
func (b *bare) send(parts ...string) {
	b.rig.T.Helper()
	_, err := b.master.WriteString(strings.Join(parts, ""))
	rig.Check(b.rig.T, err)
}

func (b *bare) screen() (text string) {
	b.with(func(e term.Emulator) { text = term.Capture(e, term.CaptureOptions{}) })
	return text
}

// output is every byte that rt has written.
func (b *bare) output() (text string) {
	b.with(func(term.Emulator) { text = string(b.raw) })
	return text
}

func (b *bare) clipboard() (text string) {
	b.with(func(term.Emulator) { text = b.copied })
	return text
}

func (b *bare) wait(pattern string) string {
	b.rig.T.Helper()
	return rig.Matches(b.rig.T, pattern, b.screen)
}

func (b *bare) waitGone(text string) {
	b.rig.T.Helper()
	rig.Eventually(b.rig.T, text+" leaving the screen", func() bool { return !strings.Contains(b.screen(), text) })
}
