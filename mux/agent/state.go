package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ragtime/mux/harness"
	"ragtime/term"
)

const (
	// turnPatience is how long a turn is waited for, after a prompt or a subagent's result.
	turnPatience = 5 * time.Second
	// strangePatience is how long a screen that is not understood may stand still before the human is called.
	strangePatience = 3 * time.Second
	// subagentPatience is how long a subagent may be silent. One that is killed fires no hook.
	subagentPatience = 30 * time.Minute

	// errorPatience is how long the screen is given, after an error, to show that it was a usage limit.
	errorPatience = time.Second
	// limitMargin follows the end of a usage limit, since clocks differ.
	limitMargin = 5 * time.Second
	// continueMargin is given to a CLI that goes on by itself, since a prompt would cancel that.
	continueMargin = 4 * time.Minute
	// firstLimitWait is for a limit whose end is not known. It doubles, up to lastLimitWait.
	firstLimitWait, lastLimitWait = 5 * time.Minute, time.Hour
)

// evidence is all that is known of what an agent is doing. No source is enough
// alone: hooks miss Esc, and the terminal's reports miss drafts and pickers.
type evidence struct {
	pid int // the agent's

	// From the terminal.
	report    term.Status // the last OSC 7501
	screen    harness.Screen
	drawn     time.Time // when the screen last changed
	look      harness.Look
	activity  harness.Activity
	sawPrompt bool
	// drafted is true once its prompt has held words for the model, and submitted once it has then set to work.
	drafted, submitted bool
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
	// leadsTeam is true if it left teammates, which are sessions with states of their own.
	leadsTeam bool
	// turnDue is how long to doubt a terminal that has not confirmed a prompt.
	turnDue time.Time
	// turns counts those that hooks or the terminal have shown to begin.
	turns int

	// subagents are those that have started and not stopped.
	subagents map[string]bool
	// delegated counts the running tools whose subagents' hooks look like the agent's own.
	delegated int
	// awaitsUntil is set while the agent has ended its turn only to wait for a subagent.
	awaitsUntil time.Time
	// owed is the end of a turn that the rules are to hear of only if the agent then comes to rest.
	owed *harness.Hook

	limit      *harness.Limit
	limitSince time.Time
	limitTurn  int // the screen is believed again after this turn, since a limit's notice stays on it
	limitWait  time.Duration
}

func (e *evidence) see(kind *harness.Harness, screen harness.Screen, now time.Time) {
	was := e.activity
	if !screen.Same(e.screen) {
		e.drawn = now
	}
	e.screen, e.look, e.activity = screen, kind.Look(screen), kind.Activity(e.report.State, screen)
	if e.activity == harness.Busy && e.turnOver && e.background && (e.report.Message != "" || e.leadsTeam) {
		e.activity = harness.Resting // "1 shell still running", which may be a server that never ends
	}
	if e.turns == 0 && (!e.sawPrompt || !e.showsPrompt()) {
		e.warm = now.Add(kind.WarmUp)
	}
	e.sawPrompt = e.sawPrompt || e.showsPrompt()
	e.submitted = e.submitted || e.drafted && e.activity == harness.Busy
	if !e.hooked && e.look == harness.Draft && e.activity != harness.Busy {
		e.drafted = !screen.ShowsCommand()
	}
	switch {
	case e.activity == harness.Busy || e.activity == harness.Blocked:
		if !e.turnOver {
			e.turnDue = time.Time{}
		}
		if was != harness.Busy && was != harness.Blocked {
			if e.turns++; !e.hooked && e.activity == harness.Busy {
				e.limit = nil
			}
		}
	case was == harness.Busy && e.report.State == "error" && e.hooked && !e.turnOver: // a CLI with no hook for it
		e.endTurn(harness.Hook{Event: harness.Interrupt, ToolResponse: []byte(`"error"`)}, harness.Reply{}, now)
	case e.activity == harness.Resting && e.showsPrompt() && e.told == NeedsYou:
		e.told = Idle // Esc closed the dialog
	case kind.StopsLate && was == harness.Busy && e.told == Working:
		e.turnDue = now.Add(turnPatience) // for the hook, whose answer may go on with the turn
	}
	if e.turns > e.limitTurn && (!e.inTurn(now) || e.look == harness.Dialog) {
		e.reach(kind.Limit(screen), now)
	}
}

func (e *evidence) showsPrompt() bool { return e.look == harness.Empty || e.look == harness.Draft }

func (e *evidence) inTurn(now time.Time) bool {
	return e.activity == harness.Busy || now.Before(e.turnDue) || e.activity == harness.Silent && e.told == Working
}

// reach takes in word of a usage limit, if there is any. A hook and the screen may each know a part.
func (e *evidence) reach(limit *harness.Limit, now time.Time) {
	if limit == nil {
		return
	}
	if e.limit == nil {
		e.limit, e.limitSince, e.owed = new(harness.Limit), now, nil
		e.limitWait = min(max(2*e.limitWait, firstLimitWait), lastLimitWait)
	}
	e.limit.Continues = e.limit.Continues || limit.Continues
	if e.limit.Until.IsZero() {
		if until := limit.Ends(now.In(zoneOf(e.pid))); until.After(now) {
			e.limit.Until = until
		}
	}
}

func (e *evidence) leaveLimit() {
	if e.limit != nil {
		e.limit, e.limitTurn = nil, e.turns
	}
}

// limitEnds is when Ragtime stops waiting for a limit.
func (e *evidence) limitEnds() time.Time {
	switch {
	case e.limit.Until.IsZero():
		return e.limitSince.Add(e.limitWait)
	case e.limit.Continues:
		return e.limit.Until.Add(continueMargin)
	}
	return e.limit.Until.Add(limitMargin)
}

// ofSubagent reports whether a hook comes from a subagent, whose model is not the session's.
func (e *evidence) ofSubagent(k harness.Hook) bool {
	closes := k.Delegates && k.Event == harness.PostToolUse && e.delegated == 1
	return k.Subagent != "" || e.delegated > 0 && !closes && (k.Event == harness.PreToolUse || k.Event == harness.PostToolUse)
}

// pauses reports whether a hook that ends a turn may leave the agent waiting, for a subagent or a limit.
func (e *evidence) pauses(k harness.Hook) bool {
	switch k.Event {
	case harness.Stop:
		return k.Limit != nil || k.AwaitsSubagent || len(e.subagents) > 0
	case harness.Interrupt:
		return k.Limit != nil || e.limit != nil || k.ToolResponse != nil && e.screen.Lines != nil
	default:
		return false
	}
}

// hear takes in a hook, with what it was answered.
func (e *evidence) hear(k harness.Hook, reply harness.Reply, now time.Time) {
	e.hooked = true
	if k.Subagent != "" {
		if e.hearSubagent(k, now); !k.Dialog { // its dialogs are on the agent's screen
			return
		}
	}
	switch k.Event {
	case harness.SessionStart:
		if e.told == Starting || k.Note == "clear" {
			e.told = Idle
		}
	case harness.PromptSubmit:
		if reply.Decision != harness.Deny {
			e.leaveLimit()
			e.told, e.tool, e.turnOver, e.delegated, e.awaitsUntil, e.owed = Working, "", false, 0, time.Time{}, nil
			if e.turns++; e.activity == harness.Resting {
				e.turnDue = now.Add(turnPatience)
			}
		}
	case harness.PreToolUse:
		e.leaveLimit()
		e.told, e.tool, e.turnOver, e.limitWait = Working, describeTool(k), false, 0
		if k.Delegates && reply.Decision != harness.Deny {
			e.delegated++
		}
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
		if k.Delegates {
			e.delegated = max(0, e.delegated-1)
		}
	case harness.Stop, harness.Interrupt:
		e.endTurn(k, reply, now)
	default:
	}
	if e.reach(k.Limit, now); k.LimitOver && e.limit != nil {
		e.leaveLimit()
		e.told, e.turnOver, e.turnDue = Working, false, now.Add(turnPatience)
	}
}

func (e *evidence) endTurn(k harness.Hook, reply harness.Reply, now time.Time) {
	e.told, e.tool, e.turnOver, e.turnDue, e.delegated = Idle, "", true, time.Time{}, 0
	e.leadsTeam = k.LeadsTeam || e.leadsTeam && k.Event == harness.Interrupt
	e.background = k.Background || e.background && k.Event == harness.Interrupt
	if e.awaitsUntil, e.owed = (time.Time{}), nil; e.pauses(k) && e.limit == nil {
		e.owed = &k
	}
	if k.Event == harness.Interrupt || k.Limit != nil {
		if clear(e.subagents); e.owed != nil {
			e.turnDue = now.Add(errorPatience)
		}
		return
	}
	if e.owed != nil {
		e.awaitsUntil = now.Add(subagentPatience)
	}
	if e.leaveLimit(); continues(reply) {
		if e.told, e.turnOver = Working, false; e.activity == harness.Resting {
			e.turnDue = now.Add(turnPatience)
		}
	}
}

func (e *evidence) hearSubagent(k harness.Hook, now time.Time) {
	patience := subagentPatience
	switch k.Event {
	case harness.SubagentStart:
		if e.subagents == nil {
			e.subagents = map[string]bool{}
		}
		e.subagents[k.Subagent] = true
		if e.turnOver && e.limit == nil { // one that starts in the background can be heard of after the turn's end
			e.awaitsUntil = now.Add(patience)
		}
	case harness.SubagentStop:
		if delete(e.subagents, k.Subagent); len(e.subagents) == 0 {
			patience = turnPatience // most CLIs now give the agent the result
		}
	case harness.PostToolUse:
		if e.told == NeedsYou && e.turnOver {
			e.told = Idle
		} else if e.told == NeedsYou {
			e.told = Working
		}
	default:
	}
	if now.Before(e.awaitsUntil) {
		e.awaitsUntil = now.Add(patience)
	}
}

func continues(reply harness.Reply) bool { return reply.Text != "" || reply.Decision == harness.Deny }

func describeTool(k harness.Hook) string { return term.Summary(k.Tool + " " + k.Subject()) }

// strange reports whether the screen is one that may be waiting for an answer, though no pattern knows it. Hooks are
// believed over it if the agent has never shown a prompt, since it is then the prompt that is not known.
func (e *evidence) strange() bool {
	drawn := func(line string) bool { return strings.TrimSpace(line) != "" }
	return e.look == harness.Unknown && (e.sawPrompt || !e.hooked) && slices.ContainsFunc(e.screen.Lines, drawn)
}

// state is that of the agent's own prompt. Silence is never idleness.
func (e *evidence) state(now time.Time) State {
	switch {
	case e.limit != nil && (e.activity != harness.Busy || e.look == harness.Dialog || e.limit.Continues): // some look busy as they wait
		return Limited
	case e.look == harness.Dialog || e.activity == harness.Blocked:
		return NeedsYou
	case e.inTurn(now):
		return Working
	case e.told == NeedsYou, e.strange() && !now.Before(e.drawn.Add(strangePatience)):
		return NeedsYou
	case e.activity == harness.Silent:
		return e.told
	case e.turns == 0 && (now.Before(e.warm) || !e.sawPrompt && (!e.hooked || e.report.State == "")):
		return Starting
	}
	return Idle
}

// weigh gives the session's state and its detail.
func (e *evidence) weigh(now time.Time) (State, string) {
	switch state := e.state(now); {
	case state == Idle && now.Before(e.awaitsUntil):
		return Working, "waiting for a subagent"
	case state == Working || state == NeedsYou && !e.turnOver:
		return state, e.tool
	case state == Limited && !e.limit.Until.IsZero():
		return state, LimitEnd(e.limit.Until)
	default:
		return state, ""
	}
}

// nextChange is when time alone may change the state, or the zero time.
func (e *evidence) nextChange(now time.Time) time.Time {
	times := []time.Time{e.turnDue, e.awaitsUntil}
	if e.turns == 0 && e.showsPrompt() {
		times = append(times, e.warm)
	}
	if e.strange() {
		times = append(times, e.drawn.Add(strangePatience))
	}
	if e.limit != nil {
		// A timer stands still while the machine sleeps, and a limit's end does not.
		times = append(times, e.limitEnds(), now.Add(time.Minute))
	}
	return earliest(now, times...)
}

// earliest returns the first of some times that is still to come, or the zero time.
func earliest(now time.Time, times ...time.Time) (first time.Time) {
	for _, t := range times {
		if t.After(now) && cmp.Or(first, t).Compare(t) >= 0 {
			first = t
		}
	}
	return first
}
