package example

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
)

// sessions are the pretend ones of an example.
type sessions []rulefile.Session

// set adds sessions, or changes the fields given of those that exist.
func (s *sessions) set(changes []rulefile.Session) {
	for _, c := range changes {
		i := s.index(c.Name)
		if i < 0 {
			i = len(*s)
			*s = append(*s, rulefile.Session{Session: lib.Session{Name: c.Name, ShellID: "id-" + c.Name, Agent: "claude", State: "idle"}})
		}
		old := &(*s)[i]
		old.ShellID, old.Agent, old.State = cmp.Or(c.ShellID, old.ShellID), cmp.Or(c.Agent, old.Agent), cmp.Or(c.State, old.State)
		old.Project, old.Cwd, old.Branch = cmp.Or(c.Project, old.Project), cmp.Or(c.Cwd, old.Cwd), cmp.Or(c.Branch, old.Branch)
		old.Model, old.Screen, old.Team = cmp.Or(c.Model, old.Model), cmp.Or(c.Screen, old.Screen), cmp.Or(c.Team, old.Team)
		old.Worktree, old.Access = cmp.Or(c.Worktree, old.Worktree), cmp.Or(c.Access, old.Access)
		old.ContextPercent, old.CostUSD = cmp.Or(c.ContextPercent, old.ContextPercent), cmp.Or(c.CostUSD, old.CostUSD)
		old.LastAnswer, old.LimitedFor = cmp.Or(c.LastAnswer, old.LastAnswer), cmp.Or(c.LimitedFor, old.LimitedFor)
		if old.State == "shell" {
			old.Agent = ""
		}
	}
}

func (s *sessions) index(name string) int {
	return slices.IndexFunc(*s, func(c rulefile.Session) bool { return c.Name == name || c.ShellID == name })
}

func (s *sessions) names() []string {
	names := []string{score.Human}
	for _, c := range *s {
		names = append(names, c.Name)
	}
	return names
}

func (s *sessions) List() (list []lib.Session) {
	for _, c := range *s {
		list = append(list, c.Session)
	}
	return list
}

func (s *sessions) Get(name string) (lib.Session, bool) {
	if i := s.index(name); i >= 0 {
		return (*s)[i].Session, true
	}
	return lib.Session{}, false
}

func (s *sessions) Capture(name string) (string, error) { return (*s)[s.index(name)].Screen, nil }

func (s *sessions) access(shellID string) string {
	if i := s.index(shellID); i >= 0 {
		return (*s)[i].Access
	}
	return ""
}

// logLines keeps what scripts log.
type logLines struct {
	slog.Handler
	lines *[]string
}

func (logLines) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelInfo }

func (l logLines) Handle(_ context.Context, r slog.Record) error {
	*l.lines = append(*l.lines, r.Message)
	return nil
}
