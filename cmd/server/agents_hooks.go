package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/score"
)

// Decide runs the rules on a hook, and adds what the agent has yet to be told.
func (h *agentHost) Decide(s agent.Session, k harness.Hook) harness.Reply {
	response, err := h.app.Rules.Fire(hookEvent(s, k))
	switch {
	case errors.Is(err, score.Rejected):
		response = score.Response{Decision: score.Deny, Reason: err.Error()}
	case err != nil: // a rule that fails has no opinion, and above all approves nothing
		h.app.Log.Warn("the rules failed", "event", k.Event, "session", s.Name, "error", err)
		response = score.Response{}
	case response.Decision == "" && h.isGrantedMove(s, k):
		response.Decision, response.Reason = score.Approve, "a move within the tree"
	}
	text := response.Context
	if k.Event == harness.SessionStart {
		text = slices.Insert(text, 0, h.briefing(s))
	} else if k.TakesText && !k.MayLoseText && response.Decision != score.Deny {
		text = append(text, refusalReport(h.app.Score.TakeRefusals(s.Name))...)
	}
	return harness.Reply{Decision: harness.Decision(response.Decision), Reason: response.Reason, Text: strings.Join(text, "\n")}
}

func hookEvent(s agent.Session, k harness.Hook) score.Event {
	event := sessionEvent(string(k.Event), s)
	if k.Cwd != "" {
		event.Cwd = k.Cwd
	}
	event.ToolName, event.Prompt = k.Tool, k.Prompt
	event.ToolInput, event.ToolResponse = decodeJSON(k.ToolInput), decodeJSON(k.ToolResponse)
	event.Status, _ = decodeJSON(k.Status).(map[string]any)
	if k.Note != "" {
		event.Extra = score.Object{"reason": k.Note}
	}
	return event
}

// decodeJSON gives nil for a field that the hook did not have.
func decodeJSON(data json.RawMessage) (value any) {
	if len(data) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // the harness has parsed it once
	}
	return value
}

// isGrantedMove spots a claim that the CLI would ask about: nothing but mv,
// between two plain paths that the agent may already edit.
func (h *agentHost) isGrantedMove(s agent.Session, k harness.Hook) bool {
	kind, err := h.app.Agents.Harnesses().ByName(s.Agent)
	if err != nil || !kind.AsksToMove || k.Event != harness.PermissionRequest || k.Tool != "Bash" || k.Insisted {
		return false
	}
	return movesWithin(k.Subject(), h.app.Grants().Writable)
}

func movesWithin(command string, dirs []string) bool {
	words, err := shellquote.Split(command)
	if err != nil || strings.ContainsAny(command, "$`\\;&|<>(){}[]*?~!#^\n\r") || len(words) != 3 || words[0] != "mv" {
		return false
	}
	granted := func(path string) bool {
		return filepath.Clean(path) == strings.TrimSuffix(path, "/") &&
			slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
	}
	return granted(words[1]) && granted(words[2])
}

func refusalReport(refusals []score.Entry) (lines []string) {
	const latest = 5
	for _, refusal := range refusals[max(0, len(refusals)-latest):] {
		lines = append(lines, fmt.Sprintf("Ragtime refused your %s of %.200s: %.500s", refusal.Op, refusal.Path, refusal.Reason))
	}
	return lines
}

// briefing is given at the start of each conversation, and so also after
// /clear and on resume. It spells paths out: a CLI asks before it runs a
// command with a variable in it.
func (h *agentHost) briefing(s agent.Session) string {
	const mail = `Messages from the user ("human"), other agents and Ragtime reach you by themselves, between ` +
		`[ragtime message …] and [ragtime end]. Act on them; do not poll for them.`
	if !h.app.Mount.Status().Mounted {
		return "You are " + s.Name + ", one of the agents in a Ragtime session. `rt fs cat README.md` explains how they share work; " +
			"`rt fs ls|cat|write|mv` reaches the files that it names, and `rt send NAME TEXT` sends a message.\n" + mail
	}
	return strings.NewReplacer("SELF", s.Name, "FS", shellquote.Join(h.app.Home.Mount())).Replace(
		`You are SELF, one of the agents in a Ragtime session. They share work through plain files; FS/README.md has the details.
- Tasks: see FS/ready/. Claim one with: mv FS/tasks/pending/ID.json FS/tasks/active/
  If mv fails, another agent has it. When it is done: mv FS/tasks/active/ID.json FS/tasks/done/
- Messages: echo '{"text":"…"}' > FS/messages/NAME/inbox/UNIQUE.json, where NAME is an agent or human.
- Run each of these as a command of its own, with the full paths.
`) + mail
}
