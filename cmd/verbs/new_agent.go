package verbs

import (
	"errors"
	"fmt"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/harness"
	"ragtime/mux/layout"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "new-agent", Summary: "Start an agent beside this pane", Where: command.UI, Group: "Agents and work",
		Help: "It asks for the command, and offers the last agent's or the first CLI that is installed.",
		Keys: []command.Key{{Name: "a", Summary: "Start an agent"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		call.Client.Prompt("New agent", suggestAgent(call), func(line string) error { return newAgent(call, line) })
		return nil
	})
}

func suggestAgent(call *command.Call) (program string) {
	known := call.App.Agents.Harnesses()
	for _, session := range call.App.Agents.List() {
		if kind, err := known.ByName(session.Agent); err == nil {
			program = kind.Program
		}
	}
	for _, kind := range known {
		if _, err := harness.LookPath(kind.Program, call.Caller.Getenv("PATH")); err == nil && program == "" {
			program = kind.Program
		}
	}
	return program
}

func newAgent(call *command.Call, line string) error {
	argv, err := shellquote.Split(line)
	if err != nil {
		return fmt.Errorf("cannot read the command: %w", err)
	}
	if len(argv) == 0 {
		return errors.New("type a command, such as claude or codex")
	}
	spec := mux.Spec{Argv: argv, Dir: call.Client.Cwd(), Env: call.Client.Env()}
	if pane := call.Client.Viewer().Focused(); pane != nil {
		spec.Dir, spec.Place = pane.CurrentDir(), placeAgent(pane)
	}
	return spawnForCaller(call, spec)
}

// placeAgent splits a pane that has room for two agents. Otherwise the agent gets a window.
func placeAgent(beside *mux.Pane) mux.Placement {
	const width, height = 60, 18
	var cols, rows int
	beside.Read(func(e term.Emulator) { cols, rows = e.Size() })
	switch {
	case cols > 2*width:
		return mux.Placement{Beside: beside, Cut: layout.Cut{Axis: layout.Columns}}
	case rows > 2*height:
		return mux.Placement{Beside: beside, Cut: layout.Cut{Axis: layout.Rows}}
	}
	return mux.Placement{}
}
