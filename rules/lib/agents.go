package lib

// agents reads and drives the sessions. A project's rules see only that project's.
//
//	agents.list(state=None, project=None)   the live sessions, oldest first
//	agents.get(name)                        a session, even one that has exited, or None
//	agents.teams()                          the set of projects in which a member of a team is live
//	agents.capture(name)                    its screen as text
//	agents.access(name)                     how it reaches the tree: "files", "mcp" or "command" (rt tool)
//	agents.nudge(name, text, now=False)     queues a message for the end of its turn, or its next tool call;
//	                                        cause=(table, id, key) ties it to a record other than the event's;
//	                                        it is withdrawn if that is deleted, or stops matching as_long_as={}
//	agents.sign(name, sender, now=False)    makes the nudges for name that the event's record has just caused
//	                                        arrive as that file, from sender; others come from "ragtime"
//	agents.withdraw(table, id, key="")      takes back the undelivered nudges that a record caused
//	agents.spawn(command, name="", cwd="", prompt="")   starts a pane; command is a list or a line of words
//	agents.kill(name)
//
// A session is a dict: name, shell_id, agent, state, project, cwd, branch, worktree, model, context_percent and
// cost_usd (None if not reported), last_answer, limited_for (milliseconds, or 0), and team: None, or member, dispatch, budget_usd and worktree.
// nudge, spawn and kill take effect after the commit, and never after a rollback.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/score"
)

func agentsModule() *starlarkstruct.Module {
	return module("agents", map[string]function{
		"list":     listSessions,
		"get":      getSession,
		"teams":    teamProjects,
		"capture":  capture,
		"access":   access,
		"nudge":    nudge,
		"sign":     sign,
		"withdraw": withdraw,
		"spawn":    spawn,
		"kill":     kill,
	})
}

// sees reports whether the rule may know of a session. It may always know of the one whose directory
// the event is in, so that a project can replace the message bus.
func (r *Run) sees(s *Session) bool {
	return r.Project == "" || r.Project == s.Project || s.Name == r.Event.Key.Scope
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

func teamProjects(c call) (starlark.Value, error) {
	projects := new(starlark.Set)
	for _, s := range c.Agents.List() {
		if s.Team != nil && s.State != Exited && c.sees(&s) {
			_ = projects.Insert(starlark.String(s.Project)) // a fresh set takes any string
		}
	}
	return projects, c.unpack()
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

func access(c call) (starlark.Value, error) {
	var name, way string
	if err := c.unpack("name", &name); err != nil {
		return nil, err
	}
	if s, _ := c.find(name); c.Access != nil { // one that has gone has the access of any other process
		way = c.Access(s.ShellID)
	}
	return starlark.String(cmp.Or(way, "files")), nil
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
	screen, err := c.Agents.Capture(s.ShellID)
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
	while := object{run: c.Run}
	err := c.unpack("name", &name, "text", &text, "now?", &now, "cause??", &cause, "as_long_as??", &while)
	if err != nil {
		return nil, err
	}
	e := score.Effect{Kind: score.Nudge, Target: name, Text: string(text), Urgent: bool(now.Truth()), Cause: score.Key(cause), While: score.Filter(while.Object)}
	if text == "" {
		return c.fail("the text is empty")
	} else if err := c.checkWhile(e); err != nil {
		return c.fail("%w", err)
	}
	if name == score.Human {
		return c.done(c.Tx.AddEffect(e))
	}
	return c.addEffectFor(name, e)
}

// addEffectFor ties an effect to the session that has this name now.
func (c call) addEffectFor(name string, e score.Effect) (starlark.Value, error) {
	s, err := c.find(name)
	if err != nil {
		return c.done(err)
	}
	e.Target, e.Owner, e.Project = s.Name, s.ShellID, s.Project
	return c.done(c.Tx.AddEffect(e))
}

func sign(c call) (starlark.Value, error) {
	var name, sender string
	var now bool
	if err := c.unpack("name", &name, "sender", &sender, "now?", &now); err != nil {
		return nil, err
	}
	c.Tx.Sign(name, sender, now)
	return starlark.None, nil
}

func withdraw(c call) (starlark.Value, error) {
	var k score.Key
	if err := c.unpack("table", &k.Table, "id", &k.ID, "key??", &k.Scope); err != nil {
		return nil, err
	}
	return c.done(c.Tx.Withdraw(k))
}

func spawn(c call) (starlark.Value, error) {
	var command commandLine
	var name, cwd string
	var prompt message
	if err := c.unpack("command", &command, "name??", &name, "cwd??", &cwd, "prompt??", &prompt); err != nil {
		return nil, err
	}
	args := score.Object{"command": []string(command), "cwd": c.dir(cwd)}
	return c.done(c.Tx.AddEffect(score.Effect{Kind: score.Spawn, Target: name, Text: string(prompt), Args: args}))
}

// dir takes a relative directory to be in the rule's project, or else the event's, or else the user's home.
func (r *Run) dir(cwd string) string {
	if filepath.IsAbs(cwd) {
		return cwd
	}
	return filepath.Join(cmp.Or(r.Project, r.Event.ProjectRoot(), os.Getenv("HOME")), cwd)
}

func kill(c call) (starlark.Value, error) {
	var name string
	if err := c.unpack("name", &name); err != nil {
		return nil, err
	}
	return c.addEffectFor(name, score.Effect{Kind: score.Kill})
}
