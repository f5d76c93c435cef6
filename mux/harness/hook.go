package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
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

// unused takes an event out of a built-in description.
const unused Event = "none"

func eventNames() []string {
	return asStrings(SessionStart, PromptSubmit, PreToolUse, PermissionRequest, PostToolUse, Notification, Stop, Interrupt,
		SubagentStart, SubagentStop, SessionEnd, unused)
}

func asStrings[S ~string](names ...S) (list []string) {
	for _, name := range names {
		list = append(list, string(name))
	}
	return list
}

// Hooks describes what a CLI's hooks say and accept.
type Hooks struct {
	// Events are by the CLI's own names.
	Events map[string]EventSpec `yaml:"events"`
	// Answers are templates of JSON, by the names that Events use.
	Answers map[string]string `yaml:"answers"`
	Fields  Fields            `yaml:"fields"`
	// Wrapping matches what the CLI adds to a tool's output.
	Wrapping Pattern `yaml:"wrapping"`
	// A sign shows if any item of its list does, and an item if all its fields match.
	Signs map[sign][]map[string]Pattern `yaml:"signs"`
	// Entry is the JSON that makes the CLI run a command for an event.
	Entry string `yaml:"entry"`
	// Script is JavaScript that calls Ragtime, for a CLI that has plugins and no hooks.
	Script string `yaml:"script"`
}

// EventSpec says what one of a CLI's events is, and which answer carries text or a decision.
type EventSpec struct {
	Is      Event  `yaml:"is"`
	Text    string `yaml:"text"`
	Approve string `yaml:"approve"`
	Deny    string `yaml:"deny"`
	Ask     string `yaml:"ask"`
	// MayLoseText is true if the CLI can still drop the text, as when the user refuses the tool.
	MayLoseText bool `yaml:"may_lose_text"`
	// WhenNew makes the event count only when what this finds in its input has changed.
	WhenNew Pattern `yaml:"when_new"`
}

// natives lists the events that Ragtime asks to hear of.
func (h *Harness) natives() []string {
	all := slices.Sorted(maps.Keys(h.Hooks.Events))
	return slices.DeleteFunc(all, func(native string) bool { return h.Hooks.Events[native].Is == unused })
}

// Fires reports whether the CLI has a hook for an event.
func (h *Harness) Fires(event Event) bool {
	return slices.ContainsFunc(h.natives(), func(native string) bool { return h.Hooks.Events[native].Is == event })
}

// Hook is one call of a hook or of the status line.
type Hook struct {
	// Event is empty for a hook that means nothing.
	Event  Event
	Native string // the CLI's own name for the event
	// Mark is what the event's WhenNew has found. It is nil for an event that always counts.
	Mark *string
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
	// LeadsTeam is true if it leaves teammates, for whose whole life the CLI reports that it works.
	LeadsTeam bool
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
	// Output is the end of what a tool printed, whether or not it Failed.
	Failed bool
	Output string
	// MayHaveFailed is true if the CLI has no sign of that.
	MayHaveFailed bool
	// Answer is what the agent last said, at the end of a turn. A long one has lost its middle.
	Answer string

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

// Decode reads a hook's input. event names it if the input does not, in the
// CLI's words or in Ragtime's.
func (h *Harness) Decode(event string, data []byte) (Hook, error) {
	var in input
	if err := json.Unmarshal(data, &in); err != nil || in == nil {
		return Hook{}, fmt.Errorf("hook input is not an event: %w", cmp.Or(err, errors.New("it is null")))
	}
	f := h.Hooks.Fields
	k := Hook{
		Conversation: in.text(f.Conversation), Cwd: in.text(f.Cwd), Model: in.text(f.Model),
		CostUSD: in.number(f.CostUSD), ContextPercent: in.number(f.ContextPercent),
	}
	if ratio := in.number(f.ContextRatio); ratio != nil {
		k.ContextPercent = new(100 * min(*ratio, 1))
	}
	if Event(event) == StatusLine {
		k.Event, k.Status = StatusLine, data
		return k, nil
	}
	name, natives := cmp.Or(in.text(f.Event), event), h.natives()
	i := slices.Index(natives, name)
	if i < 0 {
		i = slices.IndexFunc(natives, func(native string) bool { return h.Hooks.Events[native].Is == Event(name) })
	}
	if i < 0 {
		return Hook{}, fmt.Errorf("%s has no hook event %.60q", h.Name, name)
	}
	k.Native = natives[i]
	in[eventField] = json.RawMessage(`"` + k.Native + `"`)
	if h.shows(in, signIgnored) {
		return Hook{}, nil
	}
	if pattern := h.Hooks.Events[k.Native].WhenNew; pattern != "" {
		k.Mark = new(string(pattern.compiled().Find(data)))
	}
	h.decodeEvent(in, &k)
	return k, nil
}

func (h *Harness) decodeEvent(in input, k *Hook) {
	f, spec := h.Hooks.Fields, h.Hooks.Events[k.Native]
	if h.shows(in, signInterrupted) {
		spec = EventSpec{Is: Interrupt}
	}
	k.Event, k.Subagent, k.Prompt, k.Note = spec.Is, in.text(f.Subagent), in.text(f.Prompt), in.text(f.Note)
	k.TakesText, k.MayLoseText = spec.Text != "" && k.Subagent == "", spec.MayLoseText
	k.Tool, k.ToolInput, k.ToolResponse = in.text(f.Tool), in.raw(f.ToolInput), in.raw(f.ToolResponse)
	k.Dialog, k.AtPrompt, k.Insisted = h.shows(in, signDialog), h.shows(in, signAtPrompt), h.shows(in, signInsisted)
	k.Background, k.Delegates = h.shows(in, signBackground), h.shows(in, signDelegates)
	k.LeadsTeam = h.shows(in, signLeadsTeam)
	k.AwaitsSubagent = k.Event == Stop && h.shows(in, signAwaitsSubagent)
	if k.Event == PostToolUse {
		k.Failed, k.Output = h.shows(in, signFailed), h.endOfOutput(in.text(f.Output))
		k.MayHaveFailed = len(h.Hooks.Signs[signFailed]) == 0
	}
	if answer := strings.TrimSpace(in.text(f.Answer)); k.Event == Stop {
		const start, end = 3 << 10, 1 << 10
		if k.Answer = answer; len(answer) > start+end {
			k.Answer = strings.ToValidUTF8(answer[:start]+"…"+answer[len(answer)-end:], "")
		}
	}
	if k.LimitOver = h.shows(in, signLimitOver); h.shows(in, signLimit) {
		k.Limit = &Limit{Words: in.text(f.LimitText), Continues: h.shows(in, signLimitContinues)}
		if seconds := in.number(f.LimitEnds); seconds != nil {
			k.Limit.Until = time.Unix(int64(*seconds), 0)
		}
	}
}

// endOfOutput is the last of what a tool printed, which is where it says how things went.
func (h *Harness) endOfOutput(output string) string {
	const searched, kept = 4 << 10, 500
	if output = ansi.Strip(output[max(0, len(output)-searched):]); h.Hooks.Wrapping != "" {
		output = h.Hooks.Wrapping.compiled().ReplaceAllString(output, "")
	}
	output = strings.TrimSpace(output)
	return strings.ToValidUTF8(output[max(0, len(output)-kept):], "")
}

// Subject returns what a tool call is about: its command, file or pattern.
func (k Hook) Subject() string {
	var in struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
		File     string `json:"filePath"`
		Pattern  string `json:"pattern"`
		Path     string `json:"path"`
		URL      string `json:"url"`
		Query    string `json:"query"`
		About    string `json:"description"`
	}
	// A tool's input has any shape; the fields that do decode are enough.
	_ = json.Unmarshal(k.ToolInput, &in)
	return cmp.Or(in.Command, in.FilePath, in.File, in.Pattern, in.Path, in.URL, in.Query, in.About)
}
