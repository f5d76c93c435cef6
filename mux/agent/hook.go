package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ragtime/mux/delivery"
	"ragtime/mux/harness"
	"ragtime/mux/trace"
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

// catchUpPatience is how long a hook waits for the rules to hear what came before it. The CLI's own patience is longer.
const catchUpPatience = time.Second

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
	if err != nil || k.Event == "" {
		return err
	}
	s, a := r.identify(call.Peer, kind, k)
	if s == nil || !r.isNews(a, k) {
		return nil
	}
	var session Session
	var behind, pauses, daemon bool
	r.update(func() {
		if k.TakesText = k.TakesText && a != nil && a.listens(k); a != nil {
			k.MayLoseText = k.MayLoseText || k.Event == harness.PostToolUse && a.mayBeEsc()
			behind, pauses = r.learn(s, a, k), a.pauses(k)
		}
		session, behind, daemon = s.Session, behind || s.unheard > 0, s.Daemon
	})
	if behind {
		r.sync(catchUpPatience)
	}
	var reply harness.Reply
	if !pauses { // to the rules, a turn ends when the agent has no more to do
		reply = r.options.Decide(session, k)
	}
	if k.Event == harness.StatusLine {
		if a != nil && k.Limit != nil {
			r.look(s, a, func(now time.Time) { a.reach(k.Limit, now) })
		}
		return nil
	}
	r.record(s, session, k, reply)
	var batch *delivery.Batch
	if a != nil {
		batch = r.apply(s, a, k, &reply)
	} else {
		reply.Text = ""
	}
	if answer := kind.Answer(k, reply); answer != nil {
		err = say(answer, batch != nil)
	}
	if batch != nil {
		r.printed(a, batch, err)
	}
	if k.Event == harness.SessionEnd && a != nil && daemon {
		r.endAgent(s, a) // its process goes on
	}
	return err
}

// isNews is false for a hook whose mark is as it was. The first of a conversation has nothing to differ from.
func (r *Registry) isNews(a *run, k harness.Hook) bool {
	if a == nil || k.Mark == nil && k.Event != harness.SessionStart {
		return k.Mark == nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	was := a.mark
	if a.delegated > 0 { // the conversation is a subagent's
		return k.Mark == nil
	}
	a.mark = k.Mark
	return k.Mark == nil || was != nil && *was != *k.Mark
}

func (r *Registry) printed(a *run, batch *delivery.Batch, err error) {
	r.update(func() { a.mail.Printed(batch, err == nil) })
	a.wake.Raise()
}

// AwaitMail blocks until the caller's agent is idle and has mail, and passes
// that to say. It returns without calling say if the caller is not needed.
func (r *Registry) AwaitMail(ctx context.Context, call HookCall, say Speaker) error {
	kind, k, err := r.decode(call)
	if err != nil || k.Event == "" {
		return err
	}
	s, a := r.identify(call.Peer, kind, k)
	if a == nil || a.headless || k.Subagent != "" {
		return nil
	}
	var waker <-chan *delivery.Batch
	r.update(func() { waker = a.mail.Waker() })
	a.wake.Raise()
	select {
	case batch := <-waker:
		if batch == nil {
			return nil
		}
		if err = say([]byte(batch.Text+"\n"), true); err != nil {
			r.options.Log.Warn("an agent was not woken", "session", s.Name, "error", err)
		}
		r.printed(a, batch, err)
		return nil
	case <-ctx.Done():
	case <-a.done:
	}
	r.update(func() { a.mail.WakerGone(waker) })
	a.wake.Raise()
	return nil
}

// mayBeEsc reports whether a hook could be the echo of an Esc, whose answer is lost.
func (a *run) mayBeEsc() bool {
	return a.kind.StopsOnEsc && a.Pane != nil && (a.activity == harness.Resting || time.Since(a.LastTyped()) < turnPatience)
}

// listens reports whether text in the answer to a hook would reach the agent's own model.
func (a *run) listens(k harness.Hook) bool {
	switch {
	case a.ofSubagent(k) || k.Limit != nil:
		return false
	case k.Event == harness.Stop:
		return a.continued < a.kind.MaxContinues && !a.mayBeEsc()
	case k.Event == harness.PostToolUse:
		return !a.turnOver
	}
	return true
}

// apply lets a hook change the agent's state, and adds mail to its answer.
func (r *Registry) apply(s *session, a *run, k harness.Hook, reply *harness.Reply) (batch *delivery.Batch) {
	if k.Event == harness.Stop && k.Cwd != "" {
		branch := r.options.Locate(k.Cwd).Branch
		r.update(func() { set(r, &s.Branch, branch) })
	}
	r.look(s, a, func(now time.Time) {
		a.carryOpening(k, reply)
		switch {
		case k.Subagent != "":
		case k.Event == harness.SessionStart:
			a.warm = now.Add(a.kind.WarmUp)
		case k.Event == harness.PromptSubmit:
			a.continued, a.said = 0, ""
			a.mail.Prompt(k.Prompt, reply.Decision == harness.Deny)
		case k.Answer != "":
			a.readsAnswer = false
			r.noteAnswer(s, a, k.Answer)
		}
		a.asking.hear(k, now)
		batch = a.mail.Answer(k, reply)
		if k.Event == harness.Stop && continues(*reply) {
			a.continued++
		} else if k.Event == harness.Stop {
			a.continued = 0
		}
		a.hear(k, *reply, now)
	})
	return batch
}

// carryOpening drops text that a hook cannot take, but keeps that of a session's start for the next prompt or tool.
func (a *run) carryOpening(k harness.Hook, reply *harness.Reply) {
	switch {
	case k.Event == harness.SessionStart && !k.TakesText && k.Subagent == "":
		a.opening, reply.Text = reply.Text, ""
	case !k.TakesText:
		reply.Text = ""
	case reply.Decision == harness.Deny || k.MayLoseText:
	case k.Event == harness.PromptSubmit || k.Event == harness.PostToolUse:
		a.opening, reply.Text = "", strings.TrimSpace(a.opening+"\n"+reply.Text)
	}
}

func conversationOf(k harness.Hook) string { return term.Summary(k.Conversation) }

// learn takes from a hook what it says of the conversation and the model. It reports whether the cost has changed.
func (r *Registry) learn(s *session, a *run, k harness.Hook) (spent bool) {
	if r.setNoHooks(s, ""); k.Subagent != "" {
		return false
	}
	set(r, &s.Model, cmp.Or(term.Summary(k.Model), s.Model))
	if k.ContextPercent != nil || k.Event == harness.StatusLine {
		s.ContextPercent, r.dirty = k.ContextPercent, true
	}
	if spent = k.CostUSD != nil && (s.CostUSD == nil || *k.CostUSD != s.ReportedCost); spent {
		s.addCost(*k.CostUSD)
		r.dirty = true
		r.save(s)
	}
	if k.Event == harness.StatusLine {
		return spent
	}
	if k.Event != harness.SessionEnd && k.Conversation != "" && set(r, &s.Conversation, conversationOf(k)) {
		r.save(s)
	}
	if k.Event == harness.PromptSubmit && !a.prompted {
		a.argv, a.prompted = a.kind.InOwnWorktree(a.kind.WithoutPrompt(a.argv, k.Prompt), k.Cwd), true
	}
	// A conversation can be resumed only once something has been said in it.
	switch {
	case k.Event == harness.PromptSubmit, k.Event == harness.SessionStart && k.Note == "resume":
		s.setResume(a, s.Conversation)
	case k.Event == harness.SessionStart && k.Note == "clear":
		s.setResume(a, "")
	}
	return spent
}

func (s *session) setResume(a *run, conversation string) {
	if s.pane == nil || a.headless || !s.Interactive && a.pid != s.PID && a.wrapper == nil {
		return
	}
	argv := a.kind.Resume(a.argv, conversation)
	if argv != nil && a.wrapper != nil {
		if argv = a.kind.ResumeThrough(a.wrapper, conversation); !s.Interactive {
			argv = append([]string{"env"}, argv...)
		}
	}
	if !slices.Equal(argv, s.pane.Info().Resume) {
		s.pane.SetResume(argv)
	}
}

// addCost adds up what the CLI reports, so that /clear and a resume do not renew a budget.
func (s *session) addCost(reported float64) {
	total := reported
	if s.CostUSD != nil {
		earlier := *s.CostUSD
		if reported >= s.ReportedCost {
			earlier -= s.ReportedCost
		}
		total += earlier
	}
	s.CostUSD, s.ReportedCost = &total, reported
}

func (r *Registry) record(s *session, session Session, k harness.Hook, reply harness.Reply) {
	entry := trace.Entry{
		Time: time.Now(), Session: session.Name, ShellID: session.ShellID, Agent: session.Agent,
		Event: string(k.Event), Tool: term.Summary(k.Tool), Input: k.ToolInput,
		Summary:  term.Summary(cmp.Or(k.Subject(), delivery.Unframed(k.Prompt), k.Note)),
		Decision: string(reply.Decision), Reason: term.Summary(reply.Reason),
		Failed: k.Failed, MayHaveFailed: k.MayHaveFailed, Output: term.SafeText(k.Output), Answer: term.SafeText(k.Answer),
	}
	if err := s.trace.Add(entry, r.options.Settings().TraceLimit); err != nil {
		r.options.Log.Warn("an event is missing from a trace", "session", session.Name, "error", err)
	}
	r.update(func() { r.dirty = true })
}
