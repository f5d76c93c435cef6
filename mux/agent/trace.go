package agent

import (
	"encoding/json"
	"slices"
	"time"
)

// TraceEntry is one hook event of a session: a line of events.jsonl.
type TraceEntry struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	ShellID string    `json:"shell_id"`
	Agent   string    `json:"agent,omitempty"`
	// Event is the name that rules match, such as "pre-tool-use".
	Event string `json:"event"`
	Tool  string `json:"tool_name,omitempty"`
	// Summary is one line: the command, the file or the start of the prompt.
	Summary string `json:"summary,omitempty"`
	// Input is the tool's input. A large one is left out.
	Input json.RawMessage `json:"tool_input,omitempty"`
	// Decision is "approve", "deny" or "ask" if a rule decided, with its Reason.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Trace returns the latest entries, at most limit, oldest first. An empty name
// means every session.
func (r *Registry) Trace(nameOrID string, limit int) []TraceEntry {
	r.mu.Lock()
	defer r.mu.Unlock()
	var entries []TraceEntry
	for _, s := range r.sessions {
		if nameOrID == "" || s.Name == nameOrID || s.ShellID == nameOrID {
			entries = append(entries, s.trace[max(0, len(s.trace)-limit):]...)
		}
	}
	slices.SortStableFunc(entries, func(a, b TraceEntry) int { return a.Time.Compare(b.Time) })
	return entries[max(0, len(entries)-limit):]
}
