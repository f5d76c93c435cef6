package relay

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/score"
	"ragtime/term"
)

// List is agents.list.
func (r Relay) List() []lib.Session { return agent.ListAs(r.Agents, ruleSession) }

// Get is agents.get.
func (r Relay) Get(nameOrID string) (lib.Session, bool) {
	s, ok := r.Agents.Get(nameOrID)
	return ruleSession(&s), ok
}

// Capture is agents.capture.
func (r Relay) Capture(shellID string) (string, error) {
	pane, err := r.Pane(shellID)
	if err != nil {
		return "", err
	}
	return pane.Capture(term.CaptureOptions{}), nil
}

// Spawn carries out agents.spawn.
func (r Relay) Spawn(name string, spec jobs.Spec, prompt string, by score.Actor) error {
	pane, err := r.Mux.Spawn(mux.Spec{Name: name, Dir: cmp.Or(spec.Dir, os.Getenv("HOME")), Argv: spec.Command})
	if err == nil && prompt != "" {
		_, err = r.Send(by, pane.ID(), prompt, false)
	}
	return err
}

// Kill carries out agents.kill. It is no error if the session has gone already.
func (r Relay) Kill(shellID string) error {
	s, _ := r.Agents.Get(shellID)
	if pane := r.Mux.Pane(s.ShellID); pane != nil {
		return r.Mux.Kill(pane)
	}
	if s.Outside && s.Live() {
		return fmt.Errorf("%s runs in a terminal of its own", s.Name)
	}
	return nil
}

func ruleSession(s *agent.Session) lib.Session {
	session := lib.Session{
		Name: s.Name, ShellID: s.ShellID, Agent: s.Agent, State: string(s.State), Project: s.Project, Cwd: s.Cwd,
		Branch: s.Branch, Worktree: s.Worktree, Model: s.Model, ContextPercent: s.ContextPercent, CostUSD: s.CostUSD,
		LastAnswer: s.LastAnswer,
	}
	if !s.Until.IsZero() {
		session.LimitedFor = max(0, time.Until(s.Until))
	}
	if team := s.Team; team != (agent.Team{}) {
		session.Team = &lib.Team{Member: team.Member, Dispatch: team.Dispatch, BudgetUSD: team.BudgetUSD, Worktree: team.Worktree}
	}
	return session
}
