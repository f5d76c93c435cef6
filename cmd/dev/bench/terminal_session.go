package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
	"github.com/kballard/go-shellquote"
	"golang.org/x/sys/unix"
)

// contender is what stands between the user's terminal and the program.
type contender string

const (
	inRagtime contender = "Ragtime"
	inTmux    contender = "tmux"
	inBarePTY contender = "bare PTY"

	prefixKey = "\x02"
	// tmux keeps as many lines as Ragtime, passes true colour on, and takes fast keys as keys.
	tmuxConfig = "set -g history-limit 10000\nset -as terminal-features ,*:RGB\nset -g assume-paste-time 0\n"
)

// userTerminal plays a user and their terminal. Every contender gets the same keys.
// The first error sticks, and makes the rest do nothing.
type userTerminal struct {
	b         *bench
	who       contender
	home      string
	client    *exec.Cmd
	master    *os.File
	fd        int
	serverPID int
	pane      int // how many programs were started; the last has the keyboard
	marks     int // how many it has printed
	buffer    [64 << 10]byte
	err       error
}

// newUserTerminal makes the user's home, and starts nothing.
func newUserTerminal(b *bench, who contender) (*userTerminal, error) {
	home, err := os.MkdirTemp(b.dir, "home")
	if err != nil {
		return nil, err
	}
	return &userTerminal{b: b, who: who, home: home}, os.WriteFile(filepath.Join(home, ".tmux.conf"), []byte(tmuxConfig), 0o600)
}

func openTerminal(b *bench, who contender) (*userTerminal, error) {
	t, err := newUserTerminal(b, who)
	if err != nil {
		return nil, err
	}
	t.client = t.command()
	if t.master, err = pty.StartWithSize(t.client, &pty.Winsize{Cols: screenCols, Rows: screenRows}); err != nil {
		return nil, err
	}
	t.fd = int(t.master.Fd())
	if who != inBarePTY {
		t.await("\x1b[?1049h")
	}
	t.drain(300 * time.Millisecond)
	t.startProgram()
	t.findServer()
	return t, nil
}

func (t *userTerminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh")
	switch t.who {
	case inRagtime:
		cmd = exec.Command(t.b.rt, args...)
	case inReleased:
		cmd = exec.Command(*released, args...)
	case inTmux:
		cmd = exec.Command("tmux", append([]string{"-S", filepath.Join(t.home, "socket")}, args...)...)
	}
	cmd.Dir = t.b.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.home, "RAGTIME_HOME=" + filepath.Join(t.home, "rt"),
		"SHELL=/bin/sh", "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8",
	}
	return cmd
}

func (t *userTerminal) findServer() {
	var out []byte
	var err error
	switch t.who {
	case inRagtime, inReleased:
		var status struct{ PID int }
		if out, err = t.command("status", "--json").Output(); err == nil {
			err = json.Unmarshal(out, &status)
		}
		t.serverPID = status.PID
	case inTmux:
		if out, err = t.command("display", "-p", "#{pid}").Output(); err == nil {
			t.serverPID, err = strconv.Atoi(strings.TrimSpace(string(out)))
		}
	}
	t.err = errors.Join(t.err, err)
}

func (t *userTerminal) close() error {
	var err error
	t.master.Close()
	switch t.who {
	case inRagtime, inReleased:
		err = t.command("stop").Run()
	case inTmux:
		err = t.command("kill-server").Run()
	}
	_ = t.client.Process.Kill()
	_ = t.client.Wait()
	return errors.Join(t.err, err)
}

func (t *userTerminal) send(keys string) {
	if t.err == nil {
		_, t.err = t.master.WriteString(keys)
	}
}

// startProgram types the command for the pane program into the focused shell.
func (t *userTerminal) startProgram() {
	t.pane, t.marks = t.pane+1, 0
	t.send(shellquote.Join("exec", t.b.self, "pane-program", strconv.Itoa(t.pane)) + "\r")
	t.awaitMark()
}

// addPane presses the prefix and a key that opens a shell, and starts the program there.
func (t *userTerminal) addPane(key string) {
	t.send(prefixKey + key)
	t.drain(30 * time.Millisecond)
	t.startProgram()
}

// press returns the time from a key until the program's answer reaches the terminal.
func (t *userTerminal) press(key byte) time.Duration {
	start := time.Now()
	t.send(string(key))
	t.awaitMark()
	return time.Since(start)
}

// typeKeys presses keys at uneven intervals, and returns the median time to their echo.
func (t *userTerminal) typeKeys(count int) time.Duration {
	var times []time.Duration
	for range count {
		t.drain(20*time.Millisecond + rand.N(20*time.Millisecond))
		times = append(times, t.press(keyEcho))
	}
	return median(times)
}

func (t *userTerminal) awaitMark() {
	t.await(mark(t.pane, t.marks))
	t.marks++
}

func (t *userTerminal) await(text string) {
	if !t.readUntil([]byte(text), time.Minute) && t.err == nil {
		t.err = fmt.Errorf("%s never showed %q", t.who, text)
	}
}

func (t *userTerminal) drain(d time.Duration) { t.readUntil(nil, d) }

func (t *userTerminal) readUntil(text []byte, patience time.Duration) bool {
	kept := 0 // the end of the last read, in case the text is cut in two
	for deadline := time.Now().Add(patience); t.err == nil && time.Now().Before(deadline); {
		wait := int(time.Until(deadline).Milliseconds()) + 1
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(t.fd), Events: unix.POLLIN}}, wait); ready <= 0 {
			continue
		}
		var n int
		n, t.err = t.master.Read(t.buffer[kept:])
		read := t.buffer[:kept+n]
		if text != nil && bytes.Contains(read, text) {
			return true
		}
		kept = copy(t.buffer[:], read[max(len(read)-len(text), 0):])
	}
	return false
}
