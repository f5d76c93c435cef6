// Package terminal tests the attached client in the real binary: under tmux, and on a bare PTY for what tmux would hide.
package terminal

import (
	"path/filepath"
	"strconv"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const prefix = "\x02"

// newUser is a parallel test's rig, with config.yaml saved.
func newUser(t *testing.T, settings string) *rig.Rig {
	t.Helper()
	t.Parallel()
	r := rig.New(t)
	configure(r, settings)
	return r
}

func configure(r *rig.Rig, settings string) { r.Write(filepath.Join(r.Home, "config.yaml"), settings) }

// noSidebar starts panes in the first column.
const noSidebar = "sidebar: false\n"

// recorder starts a pane that prints setUp, then keeps all its input. It returns what has arrived so far.
func recorder(r *rig.Rig, name, setUp string) (received func() string) {
	r.T.Helper()
	r.Write(name+".setup", setUp+name+" is ready")
	r.Run("sh", "new", "--name", name, "--", "sh", "-c", "stty raw -echo; : >$0.in; cat $0.setup; exec cat >$0.in", name)
	r.Run("sh", "wait", name, "--text", "is ready")
	return func() string { return r.Exec("", "cat", name+".in").Stdout }
}

func await(t *testing.T, read func() string, want string) {
	t.Helper()
	var got string
	defer func() {
		if got != want {
			t.Logf("got %q", got)
		}
	}()
	rig.Eventually(t, "receiving "+strconv.Quote(want), func() bool { got = read(); return got == want })
}
