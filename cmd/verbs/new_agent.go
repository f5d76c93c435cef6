package verbs

import (
	"slices"

	"ragtime/cmd/agents/launch"
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/mux/harness"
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

// defaultAgent is the setting, or else the last agent's CLI or the first that is installed.
func defaultAgent(call *command.Call) (program string) {
	if line := call.App.Config.Get().DefaultAgent; line != "" {
		return line
	}
	known := call.App.Agents.Harnesses()
	installed := func(kind *harness.Harness) bool {
		_, err := launch.LookPath(kind.Program, call.Caller.Getenv("PATH"))
		return err == nil
	}
	for _, session := range slices.Backward(call.App.Agents.List()) {
		if kind, err := known.ByName(session.Agent); err == nil && program == "" && installed(kind) {
			program = kind.Program
		}
	}
	for _, kind := range known {
		if program == "" && installed(kind) {
			program = kind.Program
		}
	}
	return program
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
