package relay

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/mux/agent"
	"ragtime/mux/harness"
)

// isGranted spots a command that the CLI would ask about, though it can do only what the agent may do anyway.
func (r Relay) isGranted(s agent.Session, k harness.Hook) bool {
	kind, err := r.Agents.Harnesses().ByName(s.Agent)
	if err != nil || !kind.AsksToMove || k.Event != harness.PermissionRequest || k.Tool != "Bash" || k.Insisted {
		return false
	}
	// Outside the sandbox, the name of a program could lead to one that the agent has put on the PATH.
	var input struct{ DangerouslyDisableSandbox bool }
	if json.Unmarshal(k.ToolInput, &input) != nil || input.DangerouslyDisableSandbox {
		return false
	}
	words := harness.LiteralWords(k.Subject())
	if !r.Mount.Status().Mounted {
		return len(words) > 2 && words[0] == "rt" && words[1] == "tool"
	}
	return movesWithin(words, r.Grants().Under(r.Home.Mount()).Writable)
}

func movesWithin(words, dirs []string) bool {
	granted := func(path string) bool {
		return filepath.Clean(path) == strings.TrimSuffix(path, "/") &&
			slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
	}
	return len(words) == 3 && words[0] == "mv" && granted(words[1]) && granted(words[2])
}
