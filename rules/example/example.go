// Package example runs the examples under a rule's `tests:` on a throwaway store, with pretend sessions.
package example

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/rules/starjson"
	"ragtime/score"
	"ragtime/score/store"
)

// A Stage is the rules that an example runs among.
type Stage struct {
	// Declare gives a throwaway store its rules.
	Declare                   func(*score.Score, *lib.World) error
	ScopeSources, FileSources []string
	// Timer names the timer of the rule under test.
	Timer string
}

// A performance is one run of one example.
type performance struct {
	Stage
	score    *score.Score
	sessions sessions
	ahead    time.Duration // how far the clock has been moved on
}

// Run runs a rule's nth example. It returns what the scripts logged, and a failure as file:line: cause.
func (s Stage) Run(rule *rulefile.Rule, n int) (log []string, err error) {
	test, at := rule.Tests[n], rulefile.Path{"tests"}.Item(n)
	p := &performance{Stage: s}
	if p.score, err = score.Open(score.Options{Log: slog.New(slog.DiscardHandler)}); err != nil {
		return nil, err
	}
	defer p.score.Close()
	for _, name := range s.ScopeSources {
		if name != jobs.ScopeSource {
			p.score.SetScopes(name, p.sessions.names)
		}
	}
	for _, name := range s.FileSources {
		if name != score.SourceGuide && name != score.SourceRefusals {
			p.score.SetSource(name, score.Source{Snapshot: func(string) ([]byte, error) { return nil, nil }})
		}
	}
	world := &lib.World{
		Mount:  "/fs",
		Agents: &p.sessions,
		Access: p.sessions.access,
		Log:    slog.New(logLines{slog.DiscardHandler, &log}),
		Now:    func() time.Time { return time.Now().Add(p.ahead) },
	}
	if err := s.Declare(p.score, world); err != nil {
		return nil, err
	}
	p.sessions.set(test.Agents)
	for i, step := range test.Steps {
		if m := p.step(step); m != nil {
			return log, rule.Errorf(at.Key("steps").Item(i).Key(m.at...), "%s", m.text)
		}
	}
	return log, nil
}

func (p *performance) step(step rulefile.Step) *mismatch {
	p.sessions.set(step.Agents)
	p.ahead += step.Wait
	earlier := p.score.Effects()
	response, err := p.act(step)
	switch {
	case step.Refused == "" && err != nil:
		return mismatchAt(nil, "refused: %v", err)
	case step.Refused != "" && err == nil:
		return mismatchAt(rulefile.Path{"refused"}, "it was not refused")
	case err != nil && !strings.Contains(err.Error(), step.Refused):
		return mismatchAt(rulefile.Path{"refused"}, "the reason was %q", err)
	}
	caused := slices.DeleteFunc(slices.Clone(p.score.Effects()), func(e score.Effect) bool {
		return slices.ContainsFunc(earlier, func(old score.Effect) bool { return old.ID == e.ID })
	})
	m := cmp.Or(p.checkTree(step.Expect), p.checkEffects(step.Expect, caused), checkResponse(step.Expect, response))
	if m != nil {
		m.at = rulefile.Path{"expect"}.Key(m.at...)
	}
	return m
}

func (p *performance) act(step rulefile.Step) (score.Response, error) {
	actor := score.Actor{Name: cmp.Or(step.As, score.Human)}
	session, _ := p.sessions.Get(step.As)
	actor.ShellID = session.ShellID
	switch {
	case step.Write != "":
		body, err := bodyOf(step)
		if err != nil {
			return score.Response{}, err
		}
		return score.Response{}, p.score.WriteFile(actor, step.Write, body)
	case step.Move != "":
		if strings.HasSuffix(step.To, "/") {
			step.To += step.Move[strings.LastIndex(step.Move, "/")+1:]
		}
		return score.Response{}, p.score.Rename(actor, step.Move, step.To, false)
	case step.Delete != "":
		return score.Response{}, p.score.Remove(actor, step.Delete)
	case step.Event != "":
		return p.fire(step, actor, session)
	}
	return score.Response{}, nil
}

func bodyOf(step rulefile.Step) ([]byte, error) {
	switch body := step.Body.(type) {
	case nil:
		return []byte("{}"), nil
	case string:
		return []byte(body), nil
	}
	return store.Encode(step.Body)
}

func (p *performance) fire(step rulefile.Step, actor score.Actor, session lib.Session) (score.Response, error) {
	with := step.With
	extra := map[string]any{
		"command": with.Command, "args": with.Args, "via": with.Via, "text": with.Text, "reason": with.Reason, "restart": with.Restart,
	}
	maps.Copy(extra, with.Extra)
	if with.Args == nil {
		extra["args"] = map[string]any{}
	}
	e := score.Event{
		Type: step.Event, Actor: actor, Key: score.Key{Table: with.Table, Scope: with.Key, ID: with.ID},
		Project: cmp.Or(with.Project, session.Project), Cwd: with.Cwd, ToolName: with.ToolName, Prompt: with.Prompt,
	}
	var errs [4]error
	e.Extra, errs[0] = rulefile.Object(extra)
	e.Status, errs[1] = rulefile.Object(with.Status)
	e.ToolInput, errs[2] = starjson.Normalize(with.ToolInput)
	e.ToolResponse, errs[3] = starjson.Normalize(with.ToolResponse)
	if err := errors.Join(errs[:]...); err != nil {
		return score.Response{}, err
	}
	if actor.Name != score.Human {
		e.SessionID = actor.Name
	}
	switch step.Event {
	case rulefile.EventTimer:
		e.Actor.Name, e.Rule = rulefile.TimerActor, p.Timer
	case "nudge-delivered":
		p.deliver(&e)
	case jobs.EventExit:
		return p.endJob(with.Job)
	}
	return p.score.Fire(e)
}

// deliver settles the session's oldest nudge, or that of the record that the event names.
func (p *performance) deliver(e *score.Event) {
	for _, nudge := range ofKind(p.score.Effects(), score.Nudge) {
		if nudge.Target == e.Actor.Name && (e.Key.ID == "" || e.Key.ID == nudge.Cause.ID) {
			e.Key, e.Settles, e.Extra["text"] = nudge.Cause, []int64{nudge.ID}, nudge.Text
			return
		}
	}
}

// endJob fires the exit of the oldest job with this in its command.
func (p *performance) endJob(given rulefile.Job) (score.Response, error) {
	value, err := starjson.Normalize(given.Result)
	if err != nil {
		return score.Response{}, err
	}
	if given.Outcome == "" && given.Status != 0 {
		given.Outcome = jobs.Failed
	}
	outcome := cmp.Or(given.Outcome, jobs.OK)
	if given.Status == 0 && outcome != jobs.OK {
		given.Status = -1
	}
	for _, e := range ofKind(p.score.Effects(), score.Job) {
		if strings.Contains(commandOf(e), given.Command) {
			return p.score.Fire(jobs.ExitEvent(e, jobs.Result{
				ID: e.Target, Spec: jobs.SpecOf(e), Outcome: outcome, Status: given.Status, Output: given.Output, Value: value,
			}))
		}
	}
	return score.Response{}, fmt.Errorf("no job with %q in its command has been started and not yet ended", given.Command)
}

func commandOf(e score.Effect) string { return strings.Join(jobs.SpecOf(e).Command, " ") }
