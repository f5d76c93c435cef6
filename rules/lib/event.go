package lib

// event is what happened. A field that does not apply is "", or None if it would be a dict.
//
//	event_type                      such as "vfs-write"
//	actor                           a session's name, "human" or "timer"
//	by                              who made a db.move on the actor's behalf
//	session_id, shell_id, agent     the session that acted or that the event is about
//	project, cwd                    its project's root and its directory
//	vfs_path, vfs_from, vfs_data    the file, where it was moved from, and the JSON text written
//	table, key, id                  the record; key is its dyn_key directory
//	before, after                   the record as it was and, in a record-change, as it is
//	cause, depth                    the type of the event that began it all, and how far back that is
//	undo                            True during `rt undo`
//	tool_name, tool_input, tool_response, prompt, status     from the agent's hooks
//	command, args                   of a command
//	job                             of a job-exit: id, outcome, status, output, data, queue, rule, command
//	via, text                       of a delivered nudge
//	reason, restart                 why an agent exited, or a hook came; True if it ended with the last server
//	mount                           the absolute path of the tree
//	extra                           a dict of anything else that came with the event

import (
	"cmp"
	"errors"

	"go.starlark.net/starlark"

	"ragtime/score"
)

// EventName is what a script calls its event.
const EventName = "event"

// Event is a Score event that also knows its session.
type Event struct {
	*score.Event
	agents  Agents
	session *Session // looked up on first use
}

// Root is the event that began the transaction.
func (e *Event) Root() *score.Event { return cmp.Or(e.Origin, e.Event) }

// IsFileEvent reports whether an event type stands for a file operation.
func IsFileEvent(eventType string) bool {
	return eventType == score.EventWrite || eventType == score.EventMove || eventType == score.EventDelete
}

// SessionName names the session that the event is about, or whose file operation it is.
func (e *Event) SessionName() string {
	root := e.Root()
	if root.SessionID == "" && IsFileEvent(root.Type) && root.Actor.Name != score.Human {
		return root.Actor.Name
	}
	return root.SessionID
}

// AgentName is the CLI that runs in the event's session.
func (e *Event) AgentName() string {
	if agent := e.Root().Agent; agent != "" {
		return agent
	}
	return e.known().Agent
}

// Queue is that of the job that has ended.
func (e *Event) Queue() string {
	job, _ := e.Root().Extra["job"].(map[string]any)
	return score.Object(job).Text("queue")
}

// ProjectRoot is the project of the event's session.
func (e *Event) ProjectRoot() string {
	if project := e.Root().Project; project != "" {
		return project
	}
	return e.known().Project
}

func (e *Event) known() *Session {
	if e.session == nil {
		e.session = new(Session)
		if root, name := e.Root(), e.SessionName(); name != "" { // by now the name may be a later session's
			*e.session, _ = e.agents.Get(cmp.Or(root.ShellID, root.Actor.ShellID, name))
		}
	}
	return e.session
}

func (e *Event) text(field string) (string, bool) {
	root := e.Root()
	switch field {
	case "event_type":
		return e.Type, true
	case "actor":
		return cmp.Or(e.Actor.Name, root.Actor.Name), true
	case "by":
		return e.By, true
	case "session_id":
		return e.SessionName(), true
	case "shell_id":
		return cmp.Or(root.ShellID, root.Actor.ShellID, e.known().ShellID), true
	case "agent":
		return e.AgentName(), true
	case "project":
		return e.ProjectRoot(), true
	case "cwd":
		return cmp.Or(root.Cwd, e.known().Cwd), true
	case "vfs_path":
		return e.Path, true
	case "vfs_from":
		return e.From, true
	case "vfs_data":
		return e.Data, true
	case "table":
		return e.Key.Table, true
	case "key":
		return e.Key.Scope, true
	case "id":
		return e.Key.ID, true
	case "cause":
		return root.Type, true
	case "tool_name":
		return root.ToolName, true
	case "prompt":
		return root.Prompt, true
	case "command", "via", "text", "reason":
		return root.Extra.Text(field), true
	}
	return "", false
}

func (e *Event) decoded(field string) (any, bool) {
	root := e.Root()
	switch field {
	case "before":
		return e.Before.Body(), true
	case "after":
		return e.After.Body(), true
	case "tool_input":
		return root.ToolInput, true
	case "tool_response":
		return root.ToolResponse, true
	case "status":
		return root.Status, true
	case "args", "job":
		return root.Extra[field], true
	case "extra":
		return map[string]any(root.Extra), true
	}
	return nil, false
}

// eventValue is one script's event. Its dicts are made on first use, and are the script's own to change.
type eventValue struct {
	run           *Run
	before, after starlark.Value
	others        starlark.StringDict
}

func (v *eventValue) Attr(field string) (starlark.Value, error) {
	e := &v.run.Event
	if text, ok := e.text(field); ok {
		return starlark.String(text), nil
	}
	switch field {
	case "depth":
		return starlark.MakeInt(e.Depth), nil
	case "mount":
		return starlark.String(v.run.Mount), nil
	case "undo":
		return starlark.Bool(e.Undo), nil
	case "restart":
		return starlark.Bool(e.Root().Extra[field] == true), nil
	case "before":
		return v.once(&v.before, field), nil
	case "after":
		return v.once(&v.after, field), nil
	}
	if v.others == nil {
		v.others = starlark.StringDict{}
	}
	value := v.others[field]
	v.others[field] = v.once(&value, field)
	return value, nil
}

// once fills slot with a field's value, and returns it. That is nil if there is no such field.
func (v *eventValue) once(slot *starlark.Value, field string) starlark.Value {
	if *slot == nil {
		if data, ok := v.run.Event.decoded(field); ok {
			*slot = v.run.codec.ToStarlark(data)
		}
	}
	return *slot
}

func (*eventValue) AttrNames() []string {
	return []string{
		"actor", "after", "agent", "args", "before", "by", "cause", "command", "cwd", "depth", "event_type", "extra", "id", "job",
		"key", "mount", "project", "prompt", "reason", "restart", "session_id", "shell_id", "status", "table", "text", "tool_input",
		"tool_name", "tool_response", "undo", "vfs_data", "vfs_from", "vfs_path", "via",
	}
}

func (v *eventValue) String() string      { return "<event " + v.run.Event.Type + ">" }
func (*eventValue) Type() string          { return EventName }
func (*eventValue) Freeze()               {}
func (*eventValue) Truth() starlark.Bool  { return true }
func (*eventValue) Hash() (uint32, error) { return 0, errors.New("unhashable: event") }
