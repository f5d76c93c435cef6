package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Event is a hook event, by the name that rules match.
type Event string

// The events that the CLIs' own are mapped to.
const (
	SessionStart      Event = "session-start"
	PromptSubmit      Event = "user-prompt-submit"
	PreToolUse        Event = "pre-tool-use"
	PermissionRequest Event = "permission-request"
	PostToolUse       Event = "post-tool-use"
	Notification      Event = "notification"
	Stop              Event = "stop"
	SubagentStart     Event = "subagent-start"
	SubagentStop      Event = "subagent-stop"
	SessionEnd        Event = "session-end"
	StatusLine        Event = "statusline"
	// Interrupt is a turn cut short, by Esc or by an error of the model's API.
	Interrupt Event = "interrupt"
)

type hookSpec struct {
	native string
	event  Event
	text   bool // its answer can put text in the model's context
}

// Hook is one call of a hook or of the status line.
type Hook struct {
	Event  Event
	Native string // the CLI's own name for the event
	// TakesText is true if Reply.Text reaches the agent's own context, and not
	// a subagent's.
	TakesText bool
	// MayLoseText is true if that text can still be dropped, and so must not be the only copy.
	MayLoseText bool
	// Dialog is true if the CLI is about to wait for the user.
	Dialog bool
	// AtPrompt is true if the CLI says that it has been waiting for a prompt.
	AtPrompt bool
	// Background is true if the turn leaves commands running.
	Background bool
	// Subagent names the subagent that the hook is about or comes from. It is empty for the agent's own.
	Subagent string
	// AwaitsSubagent is true if a turn ends while a subagent still works for it.
	AwaitsSubagent bool
	// Delegates is true before and after a tool that runs a subagent whose hooks look like the
	// agent's own. Text that is given in between reaches only the subagent.
	Delegates bool
	// Limit is set if the hook says that the model's usage limit is reached.
	Limit *Limit
	// LimitOver is true if the CLI says that it goes on after a limit.
	LimitOver bool
	// Failed is true after a tool that failed. Output is then the end of what it printed.
	Failed bool
	Output string

	Conversation string
	Cwd          string
	Model        string
	Prompt       string
	// Note is a notification's text, an error, or why a session starts or ends.
	Note string
	// Insisted is true if a permission request comes from the user's own wish to be
	// asked: plan mode, a setting or a hook. The CLI then offers no rule to stop it.
	Insisted     bool
	Tool         string
	ToolInput    json.RawMessage
	ToolResponse json.RawMessage

	// Status is the status line's whole input.
	Status json.RawMessage
	// Any hook may have these. The cost is that of the conversation so far.
	ContextPercent *float64
	CostUSD        *float64
}

// hookInput has the fields of every CLI's events.
type hookInput struct {
	Name             string            `json:"hook_event_name"`
	Conversation     string            `json:"session_id"`
	Subagent         string            `json:"agent_id"`
	Cwd              string            `json:"cwd"`
	Model            string            `json:"model"`
	Prompt           string            `json:"prompt"`
	Response         string            `json:"prompt_response"`
	Message          string            `json:"message"`
	Source           string            `json:"source"`
	Reason           string            `json:"reason"`
	Error            json.RawMessage   `json:"error"`
	NotificationType string            `json:"notification_type"`
	Suggestions      []json.RawMessage `json:"permission_suggestions"`
	Background       []json.RawMessage `json:"background_tasks"`
	PermissionMode   string            `json:"permission_mode"`
	Tool             string            `json:"tool_name"`
	ToolInput        json.RawMessage   `json:"tool_input"`
	ToolResponse     json.RawMessage   `json:"tool_response"`
}

// Decode reads a hook's input. event names it if the input does not, in the
// CLI's words or in Ragtime's.
func (h *Harness) Decode(event string, input []byte) (Hook, error) {
	if Event(event) == StatusLine {
		return decodeStatus(input)
	}
	var in hookInput
	if err := json.Unmarshal(input, &in); err != nil {
		return Hook{}, fmt.Errorf("hook input is not an event: %w", err)
	}
	name := cmp.Or(in.Name, event)
	i := slices.IndexFunc(h.hooks, func(s hookSpec) bool { return s.native == name || s.event == Event(name) })
	if i < 0 {
		return Hook{}, fmt.Errorf("%s has no hook event %.60q", h.Name, name)
	}
	spec := h.hooks[i]
	if h.StopsOnEsc && in.Response == "[no response text]" {
		spec.event, spec.text = Interrupt, false
	}
	if in.ToolResponse == nil {
		in.ToolResponse = in.Error
	}
	return Hook{
		Event:        spec.event,
		Native:       spec.native,
		TakesText:    spec.text && in.Subagent == "",
		MayLoseText:  h.DropsWithTool && spec.event == PreToolUse,
		Dialog:       spec.event == PermissionRequest || strings.Contains(strings.ToLower(in.NotificationType), "permission"),
		AtPrompt:     in.NotificationType == "idle_prompt",
		Background:   len(in.Background) > 0,
		Subagent:     in.Subagent,
		Conversation: in.Conversation,
		Cwd:          in.Cwd,
		Model:        in.Model,
		Prompt:       in.Prompt,
		Note:         cmp.Or(in.Message, in.Source, in.Reason),
		Insisted:     in.PermissionMode == "plan" || len(in.Suggestions) == 0,
		Tool:         in.Tool,
		ToolInput:    in.ToolInput,
		ToolResponse: in.ToolResponse,
	}, nil
}

func decodeStatus(input []byte) (Hook, error) {
	var in struct {
		Conversation string `json:"session_id"`
		Cwd          string `json:"cwd"`
		Model        struct {
			ID string `json:"id"`
		} `json:"model"`
		Cost struct {
			USD *float64 `json:"total_cost_usd"`
		} `json:"cost"`
		Context struct {
			Percent *float64 `json:"used_percentage"`
		} `json:"context_window"`
	}
	if err := json.Unmarshal(input, &in); err != nil {
		return Hook{}, fmt.Errorf("status line input is not a status: %w", err)
	}
	return Hook{
		Event: StatusLine, Conversation: in.Conversation, Cwd: in.Cwd, Model: in.Model.ID,
		Status: input, ContextPercent: in.Context.Percent, CostUSD: in.Cost.USD,
	}, nil
}

// Subject returns what a tool call is about: its command, file or pattern.
func (k Hook) Subject() string {
	var in struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
		Pattern  string `json:"pattern"`
		Path     string `json:"path"`
		URL      string `json:"url"`
		Query    string `json:"query"`
		About    string `json:"description"`
	}
	// A tool's input has any shape; the fields that do decode are enough.
	_ = json.Unmarshal(k.ToolInput, &in)
	return cmp.Or(in.Command, in.FilePath, in.Pattern, in.Path, in.URL, in.Query, in.About)
}
