package verbs

import (
	"cmp"
	"slices"

	"ragtime/cmd/agents/launch"
	"ragtime/cmd/command"
	"ragtime/mux/harness"
)

// defaultAgent is the setting, or else the last agent's CLI or the first that is installed. It may be empty.
func defaultAgent(call *command.Call) string {
	known := call.App.Agents.Harnesses()
	var used harness.Set
	for _, session := range slices.Backward(call.App.Agents.List()) {
		if kind, err := known.ByName(session.Agent); err == nil && !slices.Contains(used, kind) {
			used = append(used, kind)
		}
	}
	return cmp.Or(call.App.Config.Get().DefaultAgent, firstInstalled(call.Caller, append(used, known...)))
}

// firstInstalled returns the program of the first of these CLIs that is on the caller's PATH, or "".
func firstInstalled(caller command.Caller, clis harness.Set) string {
	for _, cli := range clis {
		if _, err := launch.LookPath(cli.Program, caller.Getenv("PATH")); err == nil {
			return cli.Program
		}
	}
	return ""
}
