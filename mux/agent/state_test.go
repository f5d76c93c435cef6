package agent

import (
	"strings"
	"testing"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/mux/harness"
	"ragtime/term"
)

var dawn = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)

// hooks are the steps of a story that are named in capitals.
var hooks = map[string]harness.Hook{
	"Start":      {Event: harness.SessionStart},
	"Prompt":     {Event: harness.PromptSubmit},
	"Tool":       {Event: harness.PreToolUse},
	"ToolDone":   {Event: harness.PostToolUse},
	"Permission": {Event: harness.PermissionRequest, Dialog: true},
	"Stop":       {Event: harness.Stop},
	"Esc":        {Event: harness.Interrupt},
	"Error":      {Event: harness.Interrupt, ToolResponse: []byte(`"overloaded"`)},

	"StopToWait": {Event: harness.Stop, AwaitsSubagent: true},
	"SubStart":   {Event: harness.SubagentStart, Subagent: "s"},
	"SubTool":    {Event: harness.PreToolUse, Subagent: "s"},
	"SubStop":    {Event: harness.SubagentStop, Subagent: "s"},
	"Delegate":   {Event: harness.PreToolUse, Delegates: true},
	"Delegated":  {Event: harness.PostToolUse, Delegates: true},

	"Limit":          {Event: harness.Interrupt, Limit: &harness.Limit{Until: dawn.Add(time.Hour)}},
	"LimitContinues": {Event: harness.Interrupt, Limit: &harness.Limit{Until: dawn.Add(time.Hour), Continues: true}},
	"LimitUntold":    {Event: harness.Interrupt, Limit: &harness.Limit{}},
	"LimitOver":      {Event: harness.Notification, LimitOver: true},
}

// play takes a story's steps: hooks, times that pass, screens, and the terminal's reports at an empty prompt.
func play(t *testing.T, story string) (*evidence, time.Time) {
	claude, err := clis.Builtin().ByName("claude")
	if err != nil {
		t.Fatal(err)
	}
	screens := map[string]string{"dialog": "Do you want to proceed?", "strange": "A screen of next week's version"}
	e, now := &evidence{told: Starting}, dawn
	for _, step := range strings.Fields(story) {
		if k, ok := hooks[step]; ok {
			e.hear(k, harness.Reply{}, now)
		} else if pause, err := time.ParseDuration(step); err == nil {
			now = now.Add(pause)
		} else {
			text, ok := screens[step]
			if !ok {
				e.report.State, text = step, "────\n❯\u00a0\n────"
			}
			e.see(claude, harness.Screen{Lines: strings.Split(text, "\n"), Cursor: term.Cursor{X: 2, Y: 1}, BracketedPaste: true}, now)
		}
	}
	return e, now
}

func TestStateWeighsHooksAgainstTheTerminal(t *testing.T) {
	for story, want := range map[string]State{
		"":                                   Starting,
		"Start":                              Idle,
		"idle":                               Idle,
		"idle Prompt idle":                   Working, // the terminal lags
		"idle Prompt idle 6s":                Idle,
		"idle Prompt working idle":           Idle,    // Esc
		"working Stop":                       Working, // another hook may put the end off
		"Prompt Tool 9h":                     Working,
		"Prompt Permission":                  NeedsYou,
		"Prompt Stop ToolDone":               Idle,
		"Prompt Error":                       Idle,
		"Prompt Start":                       Working, // compaction
		"working Tool dialog":                NeedsYou,
		"working Permission blocked idle":    Idle,
		"working Permission blocked working": Working, // no hook tells of an approval

		"strange 2s":                 Starting,
		"strange 3s":                 NeedsYou,
		"idle Start strange 3s":      NeedsYou,
		"working strange 1m":         Working,
		"Prompt Stop strange 1m":     Idle, // it is the prompt that is not known
		"strange 3s idle":            Idle,
		"Prompt Stop SubTool":        Idle,
		"Prompt StopToWait idle 20m": Working,

		"Prompt StopToWait 20m SubTool 20m":    Working,
		"Prompt StopToWait SubStop 1s":         Working,
		"Prompt StopToWait SubStop Stop":       Idle,
		"Prompt Stop SubStart":                 Working, // its start was heard late
		"Prompt Stop SubStart SubStop 5s":      Idle,
		"Prompt StopToWait 31m":                Idle, // the subagent was killed
		"Prompt SubStart Stop idle 1m":         Working,
		"Prompt SubStart Stop idle SubStop 5s": Idle,
		"Prompt SubStart SubStop Stop":         Idle,
		"Prompt SubStart Error":                Idle,

		"Prompt working Error idle":         Working, // it may turn out to be a limit
		"Prompt working Error idle 1s":      Idle,
		"Prompt working Esc idle":           Idle,
		"Prompt Limit":                      Limited,
		"Prompt working Limit idle dialog":  Limited,
		"Prompt Limit Prompt":               Working,
		"Prompt Limit Tool Stop":            Idle,
		"Prompt Limit idle LimitOver":       Working,
		"Prompt Limit Prompt Limit idle 6s": Limited,
	} {
		e, now := play(t, story)
		if got, _ := e.weigh(now); got != want {
			t.Errorf("after %q it is %s; want %s", story, got, want)
		}
	}
}

func TestALimitIsWaitedOut(t *testing.T) {
	for story, want := range map[string]time.Duration{
		"Limit":                                  time.Hour + limitMargin,
		"LimitContinues":                         time.Hour + continueMargin,
		"LimitUntold Limit":                      time.Hour + limitMargin,
		"LimitUntold":                            firstLimitWait,
		"LimitUntold 5m Prompt LimitUntold":      15 * time.Minute,
		"LimitUntold 5m Prompt Tool LimitUntold": 10 * time.Minute,
		"2h Limit":                               2*time.Hour + firstLimitWait, // an end that has passed says nothing
	} {
		e, now := play(t, story)
		if got := e.limitEnds().Sub(dawn); got != want || e.nextChange(now).IsZero() {
			t.Errorf("after %q it ends at %v; want %v", story, got, want)
		}
	}
}

func TestTheRulesHearOnlyOfATurnsTrueEnd(t *testing.T) {
	for story, pauses := range map[string]bool{
		"Prompt Stop": false, "Prompt Error": false, "Prompt SubStart SubStop Stop": false,
		"Prompt StopToWait": true, "Prompt SubStart Stop": true, "Prompt Limit": true,
	} {
		last := strings.LastIndex(story, " ")
		if e, _ := play(t, story[:last]); e.pauses(hooks[story[last+1:]]) != pauses {
			t.Errorf("%q pauses: want %v", story, pauses)
		}
	}
	for story, owed := range map[string]bool{
		"Prompt StopToWait": true, "Prompt working Error": true, "Prompt working error": true,
		"Prompt StopToWait Stop": false, "Prompt working Error Limit": false, "Prompt working Esc idle": false,
	} {
		if e, _ := play(t, story); (e.owed != nil) != owed {
			t.Errorf("after %q an end is owed: want %v", story, owed)
		}
	}
}

func TestASubagentsHooksAreToldFromTheAgentsOwn(t *testing.T) {
	for story, subagents := range map[string]bool{
		"Prompt ToolDone": false, "Prompt SubTool": true,
		"Delegate ToolDone": true, "Delegate Delegated": false, "Delegate Delegated ToolDone": false,
		"Delegate Delegate Delegated": true, "Delegate Error Prompt ToolDone": false,
	} {
		last := strings.LastIndex(story, " ")
		if e, _ := play(t, story[:last]); e.ofSubagent(hooks[story[last+1:]]) != subagents {
			t.Errorf("the last hook of %q is a subagent's: want %v", story, subagents)
		}
	}
}
