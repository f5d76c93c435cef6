package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "new-agent", Summary: "Start an agent beside this pane", Where: command.UI, Group: "Agents and work",
		Help: "A form for `rt new`: the prompt, the CLI, the name, and whether it gets a worktree.",
		Keys: []command.Key{{Name: "a", Summary: "Start an agent"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		return openNewAgent(call, work.Solo{Run: defaultAgent(call), Worktree: project.At(call.Home, call.Caller.Cwd).Top != ""})
	})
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
