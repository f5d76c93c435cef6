package agent

import (
	"strings"
	"time"

	"ragtime/mux/harness"
	"ragtime/term"
)

// turnPatience is how long a terminal that says "resting" is doubted after a prompt.
const turnPatience = 5 * time.Second

// evidence is all that is known of what an agent is doing. No source is enough
// alone: hooks miss Esc, and the terminal's reports miss drafts and pickers.
type evidence struct {
	// From the terminal.
	report    term.Status // the last OSC 7501
	screen    harness.Screen
	look      harness.Look
	activity  harness.Activity
	sawPrompt bool
	// warm is when it can take its first prompt. Each sign of starting puts that off.
	warm time.Time

	// From hooks.
	hooked bool
	told   State
	tool   string
	// turnOver is true from a turn's end to the next prompt or tool.
	turnOver bool
	// background is true if the last turn left commands running.
	background bool
	// prompted is when a turn began that the terminal has not yet confirmed.
	prompted time.Time
	// turns counts those that hooks or the terminal have shown to begin.
	turns int
}

func (e *evidence) see(kind *harness.Harness, screen harness.Screen) {
	was := e.activity
	e.screen, e.look, e.activity = screen, kind.Look(screen), kind.Activity(e.report.State, screen)
	if e.activity == harness.Busy && e.turnOver && e.background && e.report.Message != "" {
		e.activity = harness.Resting // "1 shell still running", which may be a server that never ends
	}
	if e.turns == 0 && (!e.sawPrompt || !e.showsPrompt()) {
		e.warm = time.Now().Add(kind.WarmUp)
	}
	e.sawPrompt = e.sawPrompt || e.showsPrompt()
	switch {
	case e.activity == harness.Busy || e.activity == harness.Blocked:
		e.prompted = time.Time{}
		if was != harness.Busy && was != harness.Blocked {
			e.turns++
		}
	case e.activity == harness.Resting && e.showsPrompt() && e.told == NeedsYou:
		e.told = Idle // Esc closed the dialog
	}
}

func (e *evidence) showsPrompt() bool { return e.look == harness.Empty || e.look == harness.Draft }

// hear takes in a hook, with what it was answered.
func (e *evidence) hear(k harness.Hook, reply harness.Reply) {
	e.hooked = true
	switch k.Event {
	case harness.SessionStart:
		if e.told == Starting || k.Note == "clear" {
			e.told = Idle
		}
	case harness.PromptSubmit:
		if reply.Decision != harness.Deny {
			e.told, e.tool, e.turnOver = Working, "", false
			e.turns++
			if e.activity == harness.Resting {
				e.prompted = time.Now()
			}
		}
	case harness.PreToolUse:
		e.told, e.tool, e.turnOver = Working, describeTool(k), false
	case harness.PermissionRequest, harness.Notification:
		if k.Dialog && (k.Event == harness.Notification || reply.Decision == "" || reply.Decision == harness.Ask) {
			e.told = NeedsYou
		} else if k.AtPrompt { // for an agent with no pane, the only sign of an Esc
			e.told = Idle
		}
		if k.Tool != "" {
			e.tool = describeTool(k)
		}
	case harness.PostToolUse:
		if !e.turnOver {
			e.told, e.tool = Working, ""
		}
	case harness.Stop, harness.Interrupt:
		e.told, e.tool, e.turnOver, e.prompted = Idle, "", true, time.Time{}
		e.background = k.Background || e.background && k.Event == harness.Interrupt
		if k.Event == harness.Stop && continues(reply) {
			e.told, e.turnOver = Working, false
		}
	default:
	}
}

func continues(reply harness.Reply) bool { return reply.Text != "" || reply.Decision == harness.Deny }

func describeTool(k harness.Hook) string {
	return term.Summary(strings.TrimSpace(k.Tool + " " + k.Subject()))
}

func (e *evidence) expectsTurn() bool { return time.Since(e.prompted) < turnPatience }

func (e *evidence) warming() bool { return e.turns == 0 && time.Now().Before(e.warm) }

// state weighs the evidence. Silence is never idleness.
func (e *evidence) state() State {
	switch {
	case e.look == harness.Dialog || e.activity == harness.Blocked:
		return NeedsYou
	case e.activity == harness.Silent:
		return e.told
	case e.activity == harness.Busy || e.expectsTurn():
		return Working
	case e.told == NeedsYou:
		return NeedsYou
	case e.warming():
		return Starting
	case !e.sawPrompt && e.turns == 0 && (!e.hooked || e.report.State == ""):
		return Starting
	}
	return Idle
}

func (e *evidence) detail(state State) string {
	if state == Working || state == NeedsYou && !e.turnOver {
		return e.tool
	}
	return ""
}
