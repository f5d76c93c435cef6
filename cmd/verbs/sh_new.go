package verbs

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/score"
)

// paneArgs are the arguments of every command that starts a pane.
type paneArgs struct {
	Name  string   `flag:"name" value:"NAME" help:"the session's name; by default <command>-<shell id>"`
	Cwd   string   `flag:"cwd" value:"DIR" complete:"dir" help:"start in this directory"`
	Env   []string `flag:"env" value:"NAME=VALUE" help:"set a variable, which is stored for a restore; can be repeated"`
	Hold  bool     `flag:"hold" help:"keep the pane on screen even if the command succeeds"`
	Close bool     `flag:"close" help:"close the pane even if the command fails"`
	Argv  []string `arg:"CMD" optional:"true" complete:"file"`
}

// spec describes the pane, which starts in dir unless --cwd says otherwise.
func (a paneArgs) spec(call *command.Call, dir string, place mux.Placement) mux.Spec {
	if a.Cwd != "" {
		dir = call.Caller.Abs(a.Cwd)
	}
	return mux.Spec{
		Name: a.Name, Argv: a.Argv, Dir: dir, Env: call.Caller.Env, ExtraEnv: a.Env, Hold: a.Hold, Close: a.Close, Place: place,
		Lent: call.Actor.Name != score.Human,
	}
}

type shNewArgs struct {
	paneArgs
	Size     paneSize `flag:"size" value:"COLSxROWS" help:"the pane's size until a client shows it"`
	Attach   bool     `flag:"attach" help:"show the pane"`
	Worktree bool     `flag:"worktree" help:"run in a git worktree and branch of its own"`
	Setup    string   `flag:"setup" value:"CMD" help:"run this once in the new worktree, first"`
}

func init() {
	declare(command.Spec{
		Name: "sh new", Summary: "Start a command in a new pane, and print the pane's name", Starts: true,
		Help: "The pane gets a window of its own, and the caller's directory and environment.\n" +
			"Put -- before a command that has flags. With no command, it runs a shell.",
	}, shNew)
}

func shNew(call *command.Call, args shNewArgs) error {
	pane, err := args.spawn(call)
	if err != nil {
		return err
	}
	if args.Attach || call.Client != nil {
		return showPane(call, pane)
	}
	call.Printf("%s\n", pane.Name())
	return nil
}

func (a shNewArgs) spawn(call *command.Call) (*mux.Pane, error) {
	spec := a.spec(call, call.Caller.Cwd, mux.Placement{Size: layout.Size(a.Size)})
	switch {
	case a.Worktree:
		return call.App.Work.SpawnInWorktree(call.Context, call.By(), spec, a.Setup)
	case a.Setup != "":
		return nil, command.Usagef("--setup prepares a worktree, and needs --worktree")
	}
	return call.App.Mux.Spawn(spec)
}

// paneSize is a flag such as 80x24.
type paneSize layout.Size

func (s *paneSize) Set(text string) error {
	cols, rows, _ := strings.Cut(strings.ToLower(text), "x")
	w, badCols := strconv.Atoi(cols)
	h, badRows := strconv.Atoi(rows)
	if cmp.Or(badCols, badRows) != nil || w < 1 || h < 1 {
		return errors.New("write columns and rows, such as 80x24")
	}
	s.W, s.H = w, h
	return nil
}

func (s *paneSize) String() string {
	if *s == (paneSize{}) {
		return ""
	}
	return fmt.Sprintf("%dx%d", s.W, s.H)
}

func (*paneSize) Type() string { return "size" }
