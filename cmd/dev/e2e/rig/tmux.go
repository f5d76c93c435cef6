package rig

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"ragtime/cmd/dev/e2e/need"
)

// Terminal is a user's terminal, played by a private tmux.
type Terminal struct {
	rig    *Rig
	socket string
}

// Terminal runs a shell command line, such as "rt", in a new terminal. The last screen stays readable when it ends.
func (r *Rig) Terminal(cols, rows int, line string) *Terminal {
	r.T.Helper()
	need.Programs(r.T, "tmux")
	dir, err := os.MkdirTemp(r.root, "tmux")
	Check(r.T, err)
	t := &Terminal{rig: r, socket: filepath.Join(dir, "s")}
	settings := filepath.Join(dir, "conf")
	r.Write(settings, `set -g status off
set -g remain-on-exit on
set -g default-terminal xterm-256color
set -s escape-time 0
set -s extended-keys on
set -s set-clipboard on
`)
	t.Tmux("-f", settings, "new-session", "-d", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows), line)
	r.T.Cleanup(func() { r.Exec("", "tmux", "-S", t.socket, "kill-server") })
	return t
}

// Tmux runs a command of the terminal's tmux.
func (t *Terminal) Tmux(args ...string) string {
	t.rig.T.Helper()
	return t.rig.succeeded("tmux "+args[0], t.rig.Exec("", "tmux", append([]string{"-u", "-S", t.socket}, args...)...))
}

// Keys presses keys by their tmux names, such as "C-b", "%", "Enter".
func (t *Terminal) Keys(keys ...string) {
	t.rig.T.Helper()
	// A test's next key can follow a bare Esc so fast that the two read as Alt and that key.
	keys = slices.Clone(keys)
	for i, key := range keys {
		if key == "Escape" {
			keys[i] = "\x1b[27u"
		}
	}
	t.Tmux(append([]string{"send-keys", "--"}, keys...)...)
}

// Type sends exactly these bytes.
func (t *Terminal) Type(text string) {
	t.rig.T.Helper()
	args := []string{"send-keys", "-H"}
	for _, b := range []byte(text) {
		args = append(args, strconv.FormatUint(uint64(b), 16))
	}
	t.Tmux(args...)
}

// Resize changes the terminal's size.
func (t *Terminal) Resize(cols, rows int) {
	t.rig.T.Helper()
	t.Tmux("resize-window", "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows))
}

// Screen is the text on show.
func (t *Terminal) Screen() string {
	t.rig.T.Helper()
	return t.Tmux("capture-pane", "-p")
}

// Wait waits until the screen matches the pattern, and returns it.
func (t *Terminal) Wait(pattern string) string {
	t.rig.T.Helper()
	return awaitMatch(t.rig.T, pattern, true, t.Screen)
}

// WaitGone waits until the screen no longer matches the pattern, and returns it.
func (t *Terminal) WaitGone(pattern string) string {
	t.rig.T.Helper()
	return awaitMatch(t.rig.T, pattern, false, t.Screen)
}

// PID is the terminal's own process.
func (t *Terminal) PID() int {
	t.rig.T.Helper()
	pid, err := strconv.Atoi(t.Tmux("display-message", "-p", "#{pid}"))
	Check(t.rig.T, err)
	return pid
}
