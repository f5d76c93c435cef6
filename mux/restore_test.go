package mux

import (
	"os"
	"strings"
	"testing"

	"ragtime/mux/layout"
	"ragtime/term"
)

func TestRestoreBringsBackWindowsSplitsNamesAndDirectories(t *testing.T) {
	f := newFixture(t)
	v, a, b, _ := f.threePanes()
	f.ok(f.Resize(a, layout.Right, 7))
	f.ok(f.RenameWindow(a, "main"))
	f.spawn(Spec{Name: "d", Place: Placement{Viewer: v}})
	f.typeIn(b, "cd /usr; echo mo''ved\r")
	f.shows(b, "moved")
	before := f.desktop()
	f.spawn(Spec{Temporary: true})

	f = f.restarted()
	equal(t, "desktop", f.desktop(), before)
	equal(t, "the window on show", f.NewViewer().Focused().Name(), "d")
	b = f.Pane(b.ID())
	f.typeIn(b, "pwd\r")
	f.shows(b, "/usr$")
	equal(t, "old text is on the screen", strings.Contains(b.Capture(term.CaptureOptions{}), "moved"), false)
	equal(t, "old text is in the scrollback", strings.Contains(b.Capture(term.CaptureOptions{Scrollback: true}), "moved"), true)
}

func TestARestoredCommandWaitsForEnterAndKeepsItsFlagsEnvAndDirectory(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{
		Argv: script(`echo "$ASKED/$SECRET" >>runs; echo up; sleep 1000`),
		Env:  []string{"SECRET=hunter2"}, ExtraEnv: []string{"ASKED=yes"},
	})
	f.shows(p, "^up")
	equal(t, "the inherited environment is stored", strings.Contains(f.stored(), "hunter2"), false)

	f = f.restarted().restarted()
	p = f.Pane(p.Name())
	equal(t, "state", p.Info().State, Waiting)
	equal(t, "notes", strings.Count(p.Capture(term.CaptureOptions{}), "press Enter to run"), 1)
	f.refused(p.Type([]byte("y")), "Enter starts it")
	equal(t, "runs", f.file("runs"), "yes/hunter2\n")
	f.typeIn(p, "\r")
	f.shows(p, "^up")
	equal(t, "runs", f.file("runs"), "yes/hunter2\nyes/\n")
}

func TestAPaneThatWasCutOffAndThenReplacedDidNotSucceed(t *testing.T) {
	f := newFixture(t)
	id := f.spawn(Spec{Name: "x", Argv: []string{"cat"}}).ID()
	f = f.restarted()
	f.spawn(Spec{Name: "x", Argv: []string{"cat"}})
	equal(t, "its exit", f.Pane(id).Info().Exit.String(), "killed by SIGHUP")
	f.refused(f.Pane(id).Type([]byte("y")), "rt sh restart "+id)
}

func TestAResumeCommandReplacesThePanesOwnOrIsOfferedInAShell(t *testing.T) {
	f := newFixture(t)
	for _, spec := range []Spec{{Name: "agent", Argv: []string{"cat"}}, {Name: "shell"}} {
		f.spawn(spec).SetResume(script("echo resumed $RAGTIME_SESSION; cat"))
	}
	f = f.restarted()
	for _, p := range f.Panes() {
		f.shows(p, `resumed \$RAGTIME_SESSION`)
		f.typeIn(p, "\r")
		f.shows(p, "resumed "+p.Name())
	}
}

func TestAShellWhoseDirectoryHasGoneRestartsAboveIt(t *testing.T) {
	f := newFixture(t)
	f.ok(os.Mkdir(f.dir+"/gone", 0o700))
	f.spawn(Spec{Name: "shell", Dir: f.dir + "/gone"})
	f.spawn(Spec{Name: "job", Dir: f.dir + "/gone", Argv: []string{"cat"}})
	f.ok(os.Remove(f.dir + "/gone"))
	f = f.restarted()
	equal(t, "the shell's directory", f.Pane("shell").Info().Cwd, f.dir)
	f.refused(f.Pane("job").Type([]byte("\r")), "no such file or directory")
}

func TestExitedPanesStayReadableAndTheirIDsStayTaken(t *testing.T) {
	f := newFixture(t)
	f.run(Spec{Name: "done", Argv: script("echo result")})
	f.run(Spec{Name: "failed", Argv: script("exit 2")})
	forgotten := f.run(Spec{Argv: []string{"true"}})
	f.ok(f.Forget(forgotten))
	serial := f.serial

	f = f.restarted()
	equal(t, "screen", f.Pane("done").Capture(term.CaptureOptions{}), "result\n")
	equal(t, "log", f.Pane("done").Log().Size(), int64(len("result\r\n")))
	equal(t, "state", f.Pane("failed").Info().State, Ended)
	equal(t, "desktop", f.desktop(), "1:failed[*failed 80x24]")
	equal(t, "next id", f.spawn(Spec{}).ID(), shellID(serial+1))
}

func TestADamagedLayoutIsRefusedWhole(t *testing.T) {
	const good = `{"id":"abc123","name":"good","command":["sh"]}`
	for _, state := range []string{`{"panes":[`, `{"panes":[` + good + `,{"id":"..","name":"x","command":["sh"]}]}`} {
		f := newFixture(t)
		f.refused(f.Restore([]byte(state)), "damaged")
		equal(t, "panes", len(f.Panes()), 0)
	}
}

func TestAServerThatFailsToStartLosesNoPane(t *testing.T) {
	f := newFixture(t)
	f.threePanes()
	before := f.desktop()
	f.ok(f.Close())
	failed := fixtureIn(t, f.dir)
	failed.ok(failed.Restore([]byte(f.stored())))
	equal(t, "desktop", failed.restarted().desktop(), before)
}
