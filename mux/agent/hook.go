package agent

import (
	"cmp"
	"strings"
	"time"

	"ragtime/mux"
	"ragtime/mux/harness"
	"ragtime/term"
)

// HookCall is one run of rt hook or rt statusline.
type HookCall struct {
	Peer  Peer
	Agent string
	Event string // if the input does not name it
	Input []byte
}

// Speaker prints a hook's answer. With confirm, it returns only when the CLI has been given it.
type Speaker func(answer []byte, confirm bool) error

func (r *Registry) decode(call HookCall) (*harness.Harness, harness.Hook, error) {
	kind, err := r.Harnesses().ByName(call.Agent)
	if err != nil {
		return nil, harness.Hook{}, err
	}
	k, err := kind.Decode(call.Event, call.Input)
	return kind, k, err
}

// Hook follows an agent's event, asks the rules, and passes the CLI's answer to
// say, if there is one. Mail in the answer counts as delivered only if say succeeds.
func (r *Registry) Hook(call HookCall, say Speaker) error {
	kind, k, err := r.decode(call)
	if err != nil {
		return err
	}
	s, a, own := r.identify(call.Peer, kind, k)
	if s == nil {
		return nil
	}
	var session Session
	var settling bool
	r.update(func() {
		if own {
			r.learn(s, a, k)
			k.TakesText = k.TakesText && a.listens(k, s.pane)
			settling = a.flight != nil && a.flight.settling
		} else {
			k.TakesText = false
		}
		session = s.Session
	})
	if settling && k.Event != harness.StatusLine {
		r.Sync() // so that the mail behind it can take this hook
	}
	reply := r.host.Decide(session, k)
	if k.Event == harness.StatusLine {
		return nil
	}
	r.record(s, session, k, reply)
	var f *flight
	if own {
		f = r.apply(s, a, k, &reply)
	}
	if answer := kind.Answer(k, reply); answer != nil {
		err = say(answer, f != nil)
	}
	if f != nil && err == nil {
		r.settle(session, a, f)
	} else if f != nil {
		r.abandon(a, f)
	}
	return err
}

// listens reports whether text in the answer to a hook would reach the model.
func (a *run) listens(k harness.Hook, pane *mux.Pane) bool {
	mayBeEsc := a.kind.StopsOnEsc && pane != nil && (a.activity == harness.Resting || time.Since(pane.LastTyped()) < turnPatience)
	switch k.Event {
	case harness.Stop:
		return a.continued < a.kind.MaxContinues && !mayBeEsc
	case harness.PostToolUse:
		return !a.turnOver && !mayBeEsc
	default:
		return true
	}
}

// apply lets a hook change the agent's state, and adds mail to its answer.
func (r *Registry) apply(s *session, a *run, k harness.Hook, reply *harness.Reply) (f *flight) {
	if k.Event == harness.Stop {
		_, branch, _ := r.host.Locate(k.Cwd)
		r.update(func() { set(r, &s.Branch, branch) })
	}
	r.mu.Lock()
	pane := s.pane
	r.mu.Unlock()
	r.look(s, a, pane, func() {
		a.carryOpening(k, reply)
		if k.Event == harness.SessionStart {
			a.warm = time.Now().Add(a.kind.WarmUp)
		}
		if k.Event == harness.PromptSubmit {
			r.promptSubmitted(s, a, k.Prompt, reply.Decision == harness.Deny)
		}
		f = r.boardHook(s, a, k, reply)
		if k.Event == harness.Stop && continues(*reply) {
			a.continued++
		} else if k.Event == harness.Stop {
			a.continued = 0
		}
		a.hear(k, *reply)
	})
	return f
}

// carryOpening drops text that a hook cannot take, but keeps that of a session's start for the first prompt.
func (a *run) carryOpening(k harness.Hook, reply *harness.Reply) {
	switch {
	case k.Event == harness.SessionStart && !k.TakesText:
		a.opening, reply.Text = reply.Text, ""
	case !k.TakesText:
		reply.Text = ""
	case k.Event == harness.PromptSubmit && reply.Decision != harness.Deny:
		a.opening, reply.Text = "", strings.TrimSpace(a.opening+"\n"+reply.Text)
	}
}

// learn takes from a hook what it says of the conversation and the model.
func (r *Registry) learn(s *session, a *run, k harness.Hook) {
	set(r, &s.Model, cmp.Or(term.Summary(k.Model), s.Model))
	if k.Event == harness.StatusLine {
		r.learnUsage(s, k)
		return
	}
	if k.Event != harness.SessionEnd && k.Conversation != "" && set(r, &s.Conversation, term.Summary(k.Conversation)) {
		r.herald.saveSoon()
	}
	if s.pane == nil || !s.Interactive && a.pid != s.PID {
		return
	}
	// A conversation can be resumed only once something has been said in it.
	switch {
	case k.Event == harness.PromptSubmit, k.Event == harness.SessionStart && k.Note == "resume":
		a.setResume(s.pane, s.Conversation)
	case k.Event == harness.SessionStart && k.Note == "clear":
		a.setResume(s.pane, "")
	}
}

// learnUsage adds up the cost, so that /clear and a resume do not renew a budget.
func (r *Registry) learnUsage(s *session, k harness.Hook) {
	s.ContextPercent, r.dirty = k.ContextPercent, true
	if k.CostUSD == nil {
		return
	}
	total := *k.CostUSD
	if s.CostUSD != nil {
		earlier := *s.CostUSD
		if total >= s.reportedCost {
			earlier -= s.reportedCost
		}
		total += earlier
	}
	s.CostUSD, s.reportedCost = &total, *k.CostUSD
}

func (r *Registry) record(s *session, session Session, k harness.Hook, reply harness.Reply) {
	entry := TraceEntry{
		Time: time.Now(), Session: session.Name, ShellID: session.ShellID, Agent: session.Agent,
		Event: string(k.Event), Tool: term.Summary(k.Tool), Input: k.ToolInput,
		Summary:  term.Summary(cmp.Or(k.Subject(), k.Prompt, k.Note)),
		Decision: string(reply.Decision), Reason: term.Summary(reply.Reason),
	}
	if err := s.trace.add(entry, r.host.Settings().TraceLimit); err != nil {
		r.options.Log.Warn("an event is missing from a trace", "session", session.Name, "error", err)
	}
	r.update(func() { r.dirty = true })
}
