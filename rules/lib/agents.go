package lib

// agents reads and drives the sessions. A project's rules see only that project's.
//
//	agents.list(state=None, project=None)   the live sessions, oldest first
//	agents.get(name)                        a session, even one that has exited, or None
//	agents.capture(name)                    its screen as text
//	agents.nudge(name, text, now=False)     queues a message for the end of its turn, or its next tool call;
//	                                        cause=(table, id, key) ties it to a record other than the event's
//	agents.withdraw(table, id, key="")      takes back the undelivered nudges that a record caused
//	agents.spawn(command, name="", cwd="", prompt="")   starts a pane; command is a list or a line of words
//	agents.kill(name)
//
// A session is a dict: name, shell_id, agent, state, project, cwd, branch, model, context_percent and
// cost_usd (None if not reported), and team: None, or member, dispatch, budget_usd and worktree.
// nudge, spawn and kill take effect after the commit, and never after a rollback.

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/score"
)

func agentsModule() *starlarkstruct.Module {
	return module("agents", map[string]function{
		"list":     trusted(listSessions),
		"get":      trusted(getSession),
		"capture":  trusted(capture),
		"nudge":    trusted(nudge),
		"withdraw": trusted(withdraw),
		"spawn":    trusted(spawn),
		"kill":     trusted(kill),
	})
}

// sees reports whether the rule may know of a session. It may always know of the one whose directory
// the event is in, so that a project can replace the message bus.
func (r *Run) sees(s *Session) bool {
	return r.Reach.Project == "" || r.Reach.Project == s.Project || s.Name == r.Event.Key.Scope
}

func (r *Run) find(name string) (Session, error) {
	s, ok := r.Agents.Get(name)
	switch {
	case !ok:
		return s, fmt.Errorf("no session is named %q", name)
	case !r.sees(&s):
		return s, fmt.Errorf("%s is not a session of this rule's project", name)
	}
	return s, nil
}

func listSessions(c call) (starlark.Value, error) {
	var state string
	var project starlark.Value
	if err := c.unpack("state??", &state, "project??", &project); err != nil {
		return nil, err
	}
	var found []starlark.Value
	for _, s := range c.Agents.List() {
		inState := s.State == state || state == "" && s.State != Exited
		if inState && c.sees(&s) && (project == nil || project == starlark.String(s.Project)) {
			found = append(found, s.value())
		}
	}
	return starlark.NewList(found), nil
}

func getSession(c call) (starlark.Value, error) {
	var name string
	if err := c.unpack("name??", &name); err != nil {
		return nil, err
	}
	if s, ok := c.Agents.Get(name); ok && c.sees(&s) {
		return s.value(), nil
	}
	return starlark.None, nil
}

func capture(c call) (starlark.Value, error) {
	var name string
	if err := c.unpack("name", &name); err != nil {
		return nil, err
	}
	s, err := c.find(name)
	if err != nil {
		return c.done(err)
	}
	screen, err := c.Agents.Capture(s.Name)
	if err != nil {
		return c.done(err)
	}
	return starlark.String(screen), nil
}

func nudge(c call) (starlark.Value, error) {
	var name string
	var text message
	var now starlark.Value = starlark.False
	var cause recordKey
	if err := c.unpack("name", &name, "text", &text, "now?", &now, "cause??", &cause); err != nil {
		return nil, err
	}
	if text == "" {
		return c.fail("the text is empty")
	}
	if name != score.Human {
		s, err := c.find(name)
		if err != nil {
			return c.done(err)
		}
		name = s.Name
	}
	return c.done(c.Tx.AddEffect(score.Effect{
		Kind: score.Nudge, Target: name, Text: string(text), Urgent: bool(now.Truth()), Cause: score.Key(cause),
	}))
}

func withdraw(c call) (starlark.Value, error) {
	var k score.Key
	if err := c.unpack("table", &k.Table, "id", &k.ID, "key??", &k.Scope); err != nil {
		return nil, err
	}
	return c.done(c.Tx.Withdraw(k))
}

func spawn(c call) (starlark.Value, error) {
	var command starlark.Value
	var name, cwd string
	var prompt message
	if err := c.unpack("command", &command, "name??", &name, "cwd??", &cwd, "prompt??", &prompt); err != nil {
		return nil, err
	}
	argv, err := commandWords(command)
	if err != nil {
		return c.fail("command: %w", err)
	}
	if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(cmp.Or(c.Reach.Project, c.Event.ProjectRoot()), cwd)
	}
	args := score.Object{"command": argv, "cwd": cwd}
	return c.done(c.Tx.AddEffect(score.Effect{Kind: score.Spawn, Target: name, Text: string(prompt), Args: args}))
}

// commandWords splits a line as a shell would, but runs no shell, so text from a record stays text.
func commandWords(command starlark.Value) (argv []any, err error) {
	var list words
	if line, ok := command.(starlark.String); ok {
		list, err = shellquote.Split(string(line))
	} else {
		err = list.Unpack(command)
	}
	if err == nil && len(list) == 0 {
		err = fmt.Errorf("it is empty")
	}
	for _, word := range list {
		argv = append(argv, word)
	}
	return argv, err
}

func kill(c call) (starlark.Value, error) {
	var name string
	if err := c.unpack("name", &name); err != nil {
		return nil, err
	}
	s, err := c.find(name)
	if err != nil {
		return c.done(err)
	}
	return c.done(c.Tx.AddEffect(score.Effect{Kind: score.Kill, Target: s.Name}))
}
