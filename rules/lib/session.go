package lib

import (
	"time"

	"go.starlark.net/starlark"
)

// Agents is what rules may know of the sessions. Its methods are called inside a transaction: they
// must be quick, and must not write to the Score.
type Agents interface {
	// List returns every session, exited ones too, oldest first.
	List() []Session
	// Get finds a session by its name or shell id.
	Get(name string) (Session, bool)
	// Capture returns a session's screen as plain text.
	Capture(shellID string) (string, error)
}

// Session is a session as scripts see it, and as a rule's tests describe it.
type Session struct {
	Name           string        `yaml:"name"`
	ShellID        string        `yaml:"shell_id"`
	Agent          string        `yaml:"agent"`
	State          string        `yaml:"state"`
	Project        string        `yaml:"project"`
	Cwd            string        `yaml:"cwd"`
	Branch         string        `yaml:"branch"`
	Worktree       string        `yaml:"worktree"`
	Model          string        `yaml:"model"`
	ContextPercent *float64      `yaml:"context_percent"` // nil if the CLI does not report it
	CostUSD        *float64      `yaml:"cost_usd"`
	LastAnswer     string        `yaml:"last_answer"`
	LimitedFor     time.Duration `yaml:"limited_for"` // what is left of a usage limit, if that is known
	Team           *Team         `yaml:"team"`        // nil outside a team
}

// Team is what a team file says of a session.
type Team struct {
	Member    string  `yaml:"member"`
	Dispatch  bool    `yaml:"dispatch"`
	BudgetUSD float64 `yaml:"budget_usd"` // 0 for none
	Worktree  string  `yaml:"worktree"`
}

// Exited is the State of a session that has ended.
const Exited = "exited"

func (s *Session) value() starlark.Value {
	d := starlark.NewDict(14)
	put(d, starlark.String("name"), starlark.String(s.Name))
	put(d, starlark.String("shell_id"), starlark.String(s.ShellID))
	put(d, starlark.String("agent"), starlark.String(s.Agent))
	put(d, starlark.String("state"), starlark.String(s.State))
	put(d, starlark.String("project"), starlark.String(s.Project))
	put(d, starlark.String("cwd"), starlark.String(s.Cwd))
	put(d, starlark.String("branch"), starlark.String(s.Branch))
	put(d, starlark.String("worktree"), starlark.String(s.Worktree))
	put(d, starlark.String("model"), starlark.String(s.Model))
	put(d, starlark.String("context_percent"), figure(s.ContextPercent))
	put(d, starlark.String("cost_usd"), figure(s.CostUSD))
	put(d, starlark.String("last_answer"), starlark.String(s.LastAnswer))
	put(d, starlark.String("limited_for"), starlark.MakeInt64(s.LimitedFor.Milliseconds()))
	put(d, starlark.String("team"), s.Team.value())
	return d
}

func (t *Team) value() starlark.Value {
	if t == nil {
		return starlark.None
	}
	d := new(starlark.Dict)
	put(d, starlark.String("member"), starlark.String(t.Member))
	put(d, starlark.String("dispatch"), starlark.Bool(t.Dispatch))
	put(d, starlark.String("budget_usd"), starlark.Float(t.BudgetUSD))
	put(d, starlark.String("worktree"), starlark.String(t.Worktree))
	return d
}

func put(d *starlark.Dict, key, value starlark.Value) {
	_ = d.SetKey(key, value) // a fresh dict takes any string
}

func figure(f *float64) starlark.Value {
	if f == nil {
		return starlark.None
	}
	return starlark.Float(*f)
}
