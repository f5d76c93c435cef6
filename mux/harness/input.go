package harness

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Fields says where a hook's input has each thing. A place is keys with dots
// between them, as in cost.total; of several, with | between them, the first that is there counts.
type Fields struct {
	Event          string `yaml:"event"`
	Conversation   string `yaml:"conversation"`
	Cwd            string `yaml:"cwd"`
	Model          string `yaml:"model"`
	Prompt         string `yaml:"prompt"`
	Note           string `yaml:"note"`
	Subagent       string `yaml:"subagent"`
	Tool           string `yaml:"tool"`
	ToolInput      string `yaml:"tool_input"`
	ToolResponse   string `yaml:"tool_response"`
	Output         string `yaml:"output"` // what a tool printed
	Answer         string `yaml:"answer"` // the last of a turn
	CostUSD        string `yaml:"cost_usd"`
	ContextPercent string `yaml:"context_percent"`
	ContextRatio   string `yaml:"context_ratio"`
	LimitText      string `yaml:"limit_text"` // words that say when a limit ends
	LimitEnds      string `yaml:"limit_ends"` // the same, in seconds since 1970
}

// sign is something that a hook's input may show. Most are a field of Hook.
type sign string

const (
	signIgnored        sign = "ignored"
	signInterrupted    sign = "interrupted"
	signDialog         sign = "dialog"
	signAtPrompt       sign = "at_prompt"
	signInsisted       sign = "insisted"
	signFailed         sign = "failed"
	signBackground     sign = "background"
	signLeadsTeam      sign = "leads_team"
	signDelegates      sign = "delegates"
	signAwaitsSubagent sign = "awaits_subagent"
	signLimit          sign = "limit"
	signLimitContinues sign = "limit_continues"
	signLimitOver      sign = "limit_over"
)

func signNames() []string {
	return asStrings(signIgnored, signInterrupted, signDialog, signAtPrompt, signInsisted, signFailed, signBackground,
		signLeadsTeam, signDelegates, signAwaitsSubagent, signLimit, signLimitContinues, signLimitOver)
}

// eventField is where signs find the CLI's name for the event, whether or not the input has it.
const eventField = "event"

// input is what a hook was given. Its parts are parsed as they are asked for.
type input map[string]json.RawMessage

func (in input) at(place string) json.RawMessage {
	key, rest, nested := strings.Cut(strings.TrimSpace(place), ".")
	if !nested || in[key] == nil {
		return in[key]
	}
	var inner input
	_ = json.Unmarshal(in[key], &inner) // what is no object has no keys
	return inner.at(rest)
}

// find returns the first of the places that holds a T.
func find[T any](in input, places string) *T {
	for place := range strings.SplitSeq(places, "|") {
		var value *T
		if raw := in.at(place); raw != nil && json.Unmarshal(raw, &value) == nil && value != nil {
			return value
		}
	}
	return nil
}

func (in input) number(places string) *float64 { return find[float64](in, places) }

func (in input) text(places string) string {
	if text := find[string](in, places); text != nil {
		return *text
	}
	return ""
}

func (in input) raw(places string) json.RawMessage {
	for place := range strings.SplitSeq(places, "|") {
		if raw := in.at(place); raw != nil && string(raw) != "null" {
			return raw
		}
	}
	return nil
}

// has matches a field's text or, if it is no string, its JSON. One that is missing is empty.
// The event goes first, since most signs end there and another field may be huge.
func (in input) has(fields map[string]Pattern) bool {
	if event, ok := fields[eventField]; ok && !event.matches(in.text(eventField)) {
		return false
	}
	for place, pattern := range fields {
		raw := in.raw(place)
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		// What a sign looks for in long output, such as an exit code, is at its end.
		const most = 64 << 10
		if !pattern.matches(text[max(0, len(text)-most):]) {
			return false
		}
	}
	return true
}

func (h *Harness) shows(in input, s sign) bool {
	for _, fields := range h.Hooks.Signs[s] {
		if in.has(fields) {
			return true
		}
	}
	return false
}

// WholeFields makes an object of the fields that come before the cut in a hook's input.
func WholeFields(cut []byte) []byte {
	decoder, end := json.NewDecoder(bytes.NewReader(cut)), int64(0)
	for _, err := decoder.Token(); err == nil; {
		if _, err = decoder.Token(); err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
		if err == nil {
			end = decoder.InputOffset()
		}
	}
	return append(cut[:end:end], '}')
}
