package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/score"
)

// Decide runs the rules on a hook, and adds what the agent has yet to be told.
func (r Relay) Decide(s agent.Session, k harness.Hook) harness.Reply {
	event, fire := hookEvent(s, k), r.Rules.Fire
	if k.Event == harness.SessionStart {
		fire = r.Rules.Announce // no slip may cost an agent its briefing
	}
	response, err := fire(event)
	switch {
	case errors.Is(err, score.Rejected):
		response = score.Response{Decision: score.Deny, Reason: err.Error()}
	case score.CodeOf(err) == score.NoSpace: // what was decided holds, though it could not be stored
	case err != nil: // a rule that fails has no opinion, and above all approves nothing
		r.Log.Warn("the rules failed", "event", k.Event, "session", s.Name, "error", err)
		response = score.Response{}
	case response.Decision == "" && r.isGranted(s, k):
		response.Decision, response.Reason = score.Approve, "it stays within what agents are granted of the tree"
	}
	text := response.Context
	if k.TakesText && !k.MayLoseText && response.Decision != score.Deny {
		text = append(text, refusalReport(r.Score.TakeRefusals(s.Label()))...)
	}
	return harness.Reply{Decision: harness.Decision(response.Decision), Reason: response.Reason, Text: strings.Join(text, "\n")}
}

// MarkGuards tells the hooks, now and from now on, whether a tool may run when the server does not answer.
func (r Relay) MarkGuards() (stop func()) {
	var marking sync.Mutex
	mark := func() {
		marking.Lock()
		defer marking.Unlock()
		if err := r.Home.SetGuarded(r.Rules.Hears(string(harness.PreToolUse))); err != nil {
			r.Log.Warn("hooks may not know whether a rule decides on tool calls", "error", err)
		}
	}
	defer mark()
	return r.Rules.Watch(mark)
}

func hookEvent(s agent.Session, k harness.Hook) score.Event {
	event := sessionEvent(string(k.Event), s)
	if k.Cwd != "" {
		event.Cwd = k.Cwd
	}
	event.ToolName, event.Prompt = k.Tool, k.Prompt
	event.ToolInput, event.ToolResponse = decodeJSON(k.ToolInput), decodeJSON(k.ToolResponse)
	event.Status, _ = decodeJSON(k.Status).(map[string]any)
	if event.Extra = (score.Object{}); k.Note != "" {
		event.Extra["reason"] = k.Note
	}
	if k.Answer != "" {
		event.Extra["text"] = agent.LastWords(k.Answer)
	}
	if k.Failed {
		event.Extra["failed"] = true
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

func refusalReport(refusals []score.Entry) (lines []string) {
	const latest = 5
	for _, refusal := range refusals[max(0, len(refusals)-latest):] {
		lines = append(lines, fmt.Sprintf("Ragtime refused your %s of %.200s: %.500s", refusal.Op, refusal.Path, refusal.Reason))
	}
	return lines
}
