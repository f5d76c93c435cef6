// Package agent knows the sessions of a server: one for each pane, one for
// each agent that runs elsewhere, and those that have exited. It says which
// one a process or a name stands for, and follows their state.
//
// A session is its shell id. Its name is a label, which a later session may take.
package agent

import "time"

// Human is the actor of every change that no session made, and the name of
// the user's own mailbox.
const Human = "human"

// State is what a session is doing.
type State string

// The states of a session. When Ragtime is unsure, the state is not Idle.
const (
	Shell    State = "shell" // a pane with no agent in it
	Starting State = "starting"
	Working  State = "working"
	NeedsYou State = "needs-you" // a dialog is up
	Idle     State = "idle"
	Limited  State = "limited" // a usage limit has stopped it
	Exited   State = "exited"
)

// Access is a way to reach the tree.
type Access string

// The kinds of access.
const (
	ByFiles   Access = "files"   // the mount
	ByMCP     Access = "mcp"     // the tools of rt mcp
	ByCommand Access = "command" // rt tool
)

// Session is a snapshot of one session. Its JSON form is status.json.
type Session struct {
	Name    string `json:"name"`
	ShellID string `json:"shell_id"`
	// Replaced marks a session whose name a later one has taken. It goes by its shell id.
	Replaced bool `json:"replaced,omitempty"`
	// Agent is the CLI that runs in the session, such as "claude". It is empty
	// for a shell or a plain command.
	Agent string    `json:"agent,omitempty"`
	State State     `json:"state"`
	Since time.Time `json:"since"` // when State last changed
	// Detail says more about State: the tool that runs or waits, or why the
	// session exited.
	Detail string `json:"detail,omitempty"`
	// Until is when a usage limit ends, if the CLI has said.
	Until time.Time `json:"until,omitzero"`
	// NoHooks is the remedy for an agent that could not be given hooks.
	NoHooks string `json:"no_hooks,omitempty"`
	// Tools is what its agent was launched with in place of the files, if anything.
	Tools Access `json:"tools,omitempty"`
	// Outside marks an agent with no pane, known only by its hooks.
	Outside bool `json:"outside,omitempty"`
	// Interactive marks a pane whose command is an interactive shell.
	Interactive bool      `json:"interactive,omitempty"`
	PID         int       `json:"pid,omitempty"`
	Command     []string  `json:"command,omitempty"`
	Cwd         string    `json:"cwd,omitempty"`
	Project     string    `json:"project,omitempty"` // the project's root directory
	Branch      string    `json:"branch,omitempty"`
	Worktree    string    `json:"worktree,omitempty"` // the top of the worktree of Ragtime's that it started in
	Port        int       `json:"port,omitempty"`     // the first of that worktree's ten
	Started     time.Time `json:"started"`
	// Conversation is the CLI's own id. It changes on /clear.
	Conversation string `json:"conversation,omitempty"`
	// LastAnswer is what it last said at the end of a turn.
	LastAnswer string `json:"last_answer,omitempty"`
	// Resumable marks an agent that is gone and whose conversation can go on.
	Resumable bool `json:"resumable,omitempty"`
	// Discarded marks a session whose worktree the human has thrown away.
	Discarded bool `json:"discarded,omitempty"`
	Usage
	Team   Team   `json:"team,omitzero"`
	Task   string `json:"task,omitempty"` // the id of the task that it holds
	Unread int    `json:"unread"`
	// Held is why its mail cannot be delivered now.
	Held string `json:"held,omitempty"`
}

// Place is where a directory is, in the words of Session's fields.
type Place struct {
	Project, Branch, Worktree string
	Port                      int
}

func (s *Session) startIn(dir string, p Place) {
	s.Cwd, s.Project, s.Branch, s.Worktree, s.Port = dir, p.Project, p.Branch, p.Worktree, p.Port
}

// Usage is what a CLI reports of its model. A nil figure is not reported.
type Usage struct {
	Model          string   `json:"model,omitempty"`
	ContextPercent *float64 `json:"context_used_percent,omitempty"` // 0 to 100
	CostUSD        *float64 `json:"cost_usd,omitempty"`
}

// Team holds the settings that a team file gives to a session.
type Team struct {
	// Member is the session's name in the team file; empty outside a team.
	Member    string  `json:"member,omitempty"`
	Dispatch  bool    `json:"dispatch,omitempty"`
	BudgetUSD float64 `json:"budget_usd,omitempty"`
	Worktree  string  `json:"worktree,omitempty"` // its directory, if it has its own
}

// Label is what the session is called now: its name or, once that is another's, its shell id.
func (s Session) Label() string {
	if s.Replaced {
		return s.ShellID
	}
	return s.Name
}

// Live reports whether the session has not exited.
func (s Session) Live() bool { return s.State != Exited }

// TakesTasks reports whether the session is a running member of a team.
func (s Session) TakesTasks() bool { return s.Live() && s.Team.Member != "" }

// Acts reports whether changes by the session's processes are its own. Those
// of a pane that is only an interactive shell are the human's, while it runs.
func (s Session) Acts() bool { return !s.Interactive || s.Agent != "" || !s.Live() }
