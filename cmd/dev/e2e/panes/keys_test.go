package panes

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

// attached is a user at a shell named first.
func attached(t *testing.T) (*rig.Rig, *rig.Terminal) {
	t.Parallel()
	r := rig.New(t)
	r.Env = append(r.Env, "TEST_PROMPT=ready> ")
	terminal := r.Terminal(140, 40, "rt sh --name first")
	terminal.Wait("ready>")
	return r, terminal
}

// press sends the prefix and keys, and waits until the windows are as wanted.
func press(r *rig.Rig, terminal *rig.Terminal, keys string, want func([]window) bool) {
	r.T.Helper()
	terminal.Keys(append([]string{"C-b"}, strings.Fields(keys)...)...)
	rig.Eventually(r.T, "the effect of "+keys, func() bool { return want(windows(r)) })
}

func TestTmuxKeysSplitFocusResizeZoomAndClose(t *testing.T) {
	r, terminal := attached(t)
	terminal.Type("cd /usr; echo mo''ved\r")
	terminal.Wait("moved")
	press(r, terminal, "%", func(w []window) bool { return len(w[0].Panes) == 2 })
	terminal.Type("echo in $PWD\r")
	terminal.Wait("in /usr")
	press(r, terminal, `"`, func(w []window) bool { return len(w[0].Panes) == 3 && w[0].Focused == w[0].Panes[2].Name })
	press(r, terminal, "Up", func(w []window) bool { return w[0].Focused == w[0].Panes[1].Name })
	press(r, terminal, "Left", func(w []window) bool { return w[0].Focused == "first" })
	width := windows(r)[0].Panes[0].Cols
	press(r, terminal, "C-Right C-Right", func(w []window) bool { return w[0].Panes[0].Cols == width+2 })
	press(r, terminal, "z", func(w []window) bool { return w[0].Zoomed && w[0].Panes[0].Cols > 2*width-2 })
	press(r, terminal, "o", func(w []window) bool { return !w[0].Zoomed && w[0].Focused == w[0].Panes[1].Name })
	press(r, terminal, "Space", func(w []window) bool { return w[0].Panes[0].Rows == w[0].Panes[2].Rows })
	terminal.Keys("C-b", "x")
	terminal.Wait(`Close sh\?`)
	terminal.Keys("n")
	press(r, terminal, "x y", func(w []window) bool { return len(w[0].Panes) == 2 && w[0].Focused == "first" })
}

func TestTmuxKeysOpenNameAndSwitchWindows(t *testing.T) {
	r, terminal := attached(t)
	press(r, terminal, "c", func(w []window) bool { return len(w) == 2 })
	press(r, terminal, ", C-u logs Enter", func(w []window) bool { return w[1].Name == "logs" })
	terminal.Wait("2:logs")
	terminal.Type("echo sec''ond\r")
	terminal.Wait("second")
	for _, away := range []string{"1", "n", "p", "l"} {
		terminal.Keys("C-b", away)
		terminal.WaitGone("second")
		terminal.Keys("C-b", "2")
		terminal.Wait("second")
	}
	terminal.Keys("C-b", "7")
	terminal.Wait("no window 7")
	press(r, terminal, "& y", func(w []window) bool { return len(w) == 1 })
}

func TestAWindowGoesByWhatRunsInItsShell(t *testing.T) {
	r, terminal := attached(t)
	press(r, terminal, "c", func(w []window) bool { return len(w) == 2 })
	terminal.Type("sh -c 'echo started; exec cat'\r")
	terminal.Wait("1:first- 2:cat")
	terminal.Keys("C-d")
	terminal.Wait("1:first- 2:sh")
}

func TestASizeHoldsUntilAClientShowsThePane(t *testing.T) {
	r, terminal := attached(t)
	r.Run("sh", "new", "--name", "sized", "--size", "50x10")
	if pane := windows(r)[1].Panes[0]; pane.Cols != 50 || pane.Rows != 10 {
		t.Fatalf("got %+v", pane)
	}
	press(r, terminal, "2", func(w []window) bool { return w[1].Panes[0].Cols == w[0].Panes[0].Cols })
}

func TestEnterRunsARestoredCommand(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("sh", "new", "--name", "job", "--", "sh", "-c", "echo >>runs; echo run $(wc -l <runs); cat")
	waitText(r, "job", "run 1")
	r.Run("stop")
	terminal := r.Terminal(140, 40, "rt")
	terminal.Wait("press Enter to run")
	terminal.Keys("Enter")
	terminal.Wait("run 2")
}
