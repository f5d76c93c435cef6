package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"ragtime/term"
	"ragtime/term/input"
	"ragtime/term/watch"
)

const (
	patience = 90 * time.Second
	// A screen that is still for quiet is whole. One that never rests is taken after restless.
	quiet    = 150 * time.Millisecond
	restless = time.Second
)

// terminal is a command on a PTY, and the screen that it draws.
type terminal struct {
	colors scheme
	cmd    *exec.Cmd
	pty    *os.File
	output watch.Signal // raised after each write

	mu     sync.Mutex
	screen term.Emulator
}

func startTerminal(cols, rows int, colors scheme, argv []string) (t *terminal, err error) {
	t = &terminal{colors: colors, cmd: exec.Command(argv[0], argv[1:]...), output: watch.NewSignal()}
	reply := func(p []byte) { _, _ = t.pty.Write(p) } // a command that has ended needs no answer
	if t.screen, err = term.New(term.Options{Cols: cols, Rows: rows, Events: term.Events{Reply: reply}}); err != nil {
		return nil, err
	}
	t.screen.SetDisplay(term.Display{Fg: rgb(colors.foreground), Bg: rgb(colors.background)})
	if t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(t, t.pty) }() // it ends with the command
	return t, nil
}

// Write takes the command's output.
func (t *terminal) Write(p []byte) (n int, err error) {
	t.read(func(e term.Emulator) { n, err = e.Write(p) })
	t.output.Raise()
	return n, err
}

// close hangs up, as a terminal's window does, and lets the command clean up.
func (t *terminal) close() {
	_ = syscall.Kill(-t.cmd.Process.Pid, syscall.SIGHUP)
	defer time.AfterFunc(patience, func() { _ = t.cmd.Process.Kill() }).Stop()
	_ = t.cmd.Wait()
	t.pty.Close()
}

func (t *terminal) read(f func(term.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f(t.screen)
}

func (t *terminal) text() (text string) {
	t.read(func(e term.Emulator) { text = term.Capture(e, term.CaptureOptions{}) })
	return text
}

func (t *terminal) wait(pattern string) error {
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return err
	}
	for deadline := time.After(patience); !re.MatchString(t.text()); {
		select {
		case <-t.output:
		case <-deadline:
			return errors.New("the screen never matched")
		}
	}
	return nil
}

func (t *terminal) settle() {
	for deadline := time.After(restless); ; {
		select {
		case <-t.output:
		case <-time.After(quiet):
			return
		case <-deadline:
			return
		}
	}
}

func (t *terminal) press(names []string) error {
	for _, name := range names {
		key, err := input.ParseKey(name)
		if err != nil {
			return err
		}
		var modes term.Modes
		t.read(func(e term.Emulator) { modes = e.Modes() })
		if _, err := t.pty.Write(input.EncodeKey(key, modes)); err != nil {
			return err
		}
	}
	return nil
}
