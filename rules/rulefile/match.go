package rulefile

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/rules/yamlfile"
	"ragtime/score"
)

// EventTimer is the event of a rule's own timer.
const EventTimer = "timer"

// TimerActor is the actor of what a timer's rule changes.
const TimerActor = "timer"

// minPeriod keeps a timer from holding the write lock all the time.
const minPeriod = 100 * time.Millisecond

func eventTypes() []string {
	return []string{
		score.EventWrite, score.EventMove, score.EventDelete, score.EventChange, score.EventCommand, EventTimer, jobs.EventExit,
		"agent-start", "agent-idle", "agent-limited", "agent-exit", "nudge-delivered", "limit-over", "name-reused", "forgotten", "needs-you",
		"session-start", "user-prompt-submit", "pre-tool-use", "permission-request", "post-tool-use",
		"notification", "stop", "interrupt", "subagent-stop", "session-end", "statusline",
	}
}

// IsRecordEvent reports whether an event type is a file operation or a change to a record.
func IsRecordEvent(eventType string) bool {
	return lib.IsFileEvent(eventType) || eventType == score.EventChange
}

// Match is a set of conditions, all of which must hold.
type Match struct {
	Events []string
	Every  time.Duration // the period of a timer
	At     Path

	path, from, table, agent, session, tool, command, queue globs
	changed                                                 []string
}

type matchSpec struct {
	Event   globs         `yaml:"event"`
	Path    globs         `yaml:"vfs_path"`
	From    globs         `yaml:"vfs_from"`
	Table   globs         `yaml:"table"`
	Agent   globs         `yaml:"agent"`
	Session globs         `yaml:"session"`
	Tool    globs         `yaml:"tool"`
	Command globs         `yaml:"command"`
	Queue   globs         `yaml:"queue"`
	Changed globs         `yaml:"changed"`
	Every   time.Duration `yaml:"every"`
	at      Path
}

// Holds reports whether an event meets the conditions.
func (m *Match) Holds(e *lib.Event) bool {
	return slices.Contains(m.Events, e.Type) &&
		m.table.match(e.Key.Table) && m.path.match(e.Path) && m.from.match(e.From) &&
		(m.tool == nil || m.tool.match(strings.ToLower(e.Root().ToolName))) && (m.changed == nil || changed(e.Event, m.changed)) &&
		(m.command == nil || m.command.match(e.Root().Extra.Text("command"))) &&
		(m.queue == nil || m.queue.match(e.Queue())) &&
		(m.session == nil || m.session.match(e.SessionName())) &&
		(m.agent == nil || m.agent.match(strings.ToLower(e.AgentName())))
}

// changed reports whether a record-change made, altered or removed any of these fields.
func changed(e *score.Event, fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		return !reflect.DeepEqual(e.Before.Body()[field], e.After.Body()[field])
	})
}

func (r *Rule) addMatch(s matchSpec) error {
	m := Match{
		Every: s.Every, At: s.at, changed: s.Changed,
		path: s.Path, from: s.From, table: s.Table, agent: s.Agent.lower(), session: s.Session, tool: s.Tool.lower(), command: s.Command, queue: s.Queue,
	}
	for _, condition := range []struct {
		key   string
		globs globs
	}{
		{"event", s.Event}, {"vfs_path", s.Path}, {"vfs_from", s.From}, {"table", s.Table},
		{"agent", s.Agent}, {"session", s.Session}, {"tool", s.Tool}, {"command", s.Command}, {"queue", s.Queue},
	} {
		if err := condition.globs.check(); err != nil {
			return r.Errorf(s.at.Key(condition.key), "%s: %v", condition.key, err)
		}
	}
	for key, paths := range map[string]globs{"vfs_path": s.Path, "vfs_from": s.From} {
		if i := slices.IndexFunc(paths, matchesNoFile); i >= 0 {
			return r.Errorf(s.at.Key(key), "%s: no file is at %q; a path starts at the root of the tree and ends at a file, as in tasks/done/*", key, paths[i])
		}
	}
	if s.Event == nil {
		return r.Errorf(s.at, "a match needs an `event`, such as vfs-write or pre-tool-use")
	}
	for _, glob := range s.Event {
		events := slices.DeleteFunc(eventTypes(), func(event string) bool { return !(globs{glob}).match(event) })
		if len(events) == 0 {
			return r.unknownEvent(s.at.Key("event"), glob)
		}
		m.Events = append(m.Events, events...)
	}
	if s.Every == 0 && !slices.Contains(s.Event, EventTimer) { // a wildcard alone starts no timer
		m.Events = slices.DeleteFunc(m.Events, func(event string) bool { return event == EventTimer })
	}
	if s.Changed != nil && !slices.Equal(m.Events, []string{score.EventChange}) {
		return r.Errorf(s.at.Key("changed"), "`changed` goes with `event: record-change` alone")
	}
	if err := r.checkFields(m); err != nil {
		return err
	}
	if err := r.checkTimer(m); err != nil {
		return err
	}
	r.Matches = append(r.Matches, m)
	return nil
}

// checkFields refuses a condition on a field that none of the events has, which would quietly keep a guard from running.
func (r *Rule) checkFields(m Match) error {
	for _, c := range []struct {
		key    string
		set    bool
		events globs // besides record-change, which has those of its cause
	}{
		{"vfs_path", m.path != nil, globs{"vfs-*"}},
		{"vfs_from", m.from != nil, globs{score.EventMove}},
		{"tool", m.tool != nil, globs{"pre-tool-use", "permission-request", "post-tool-use"}},
		{"command", m.command != nil, globs{score.EventCommand}},
		{"queue", m.queue != nil, globs{jobs.EventExit}},
	} {
		if c.set && !slices.Contains(m.Events, score.EventChange) && !slices.ContainsFunc(m.Events, c.events.match) {
			return r.Errorf(m.At.Key(c.key), "`%s` never holds for %s: it goes with `event: %s`", c.key, m.Events[0], strings.Join(c.events, "|"))
		}
	}
	return nil
}

func (r *Rule) unknownEvent(at Path, event string) error {
	return r.Errorf(at, "unknown event %q; %s", event, yamlfile.Hint(event, eventTypes()))
}

func (r *Rule) checkTimer(m Match) error {
	switch timer := slices.Contains(m.Events, EventTimer); {
	case !timer && m.Every != 0:
		return r.Errorf(m.At.Key("every"), "`every` goes with `event: timer`")
	case timer && m.Every < minPeriod:
		return r.Errorf(m.At.Key("every"), "a timer needs `every`, such as 30s or 5m, of at least %v", minPeriod)
	case timer && r.Period() != 0:
		return r.Errorf(m.At, "a rule has one timer: give this one a file of its own")
	}
	return nil
}

// Period is how often the rule's timer fires, or 0 if it has none.
func (r *Rule) Period() time.Duration {
	for _, m := range r.Matches {
		if m.Every != 0 {
			return m.Every
		}
	}
	return 0
}

// CheckRoots names a path in the rule's conditions that starts with a misspelling of one of the roots.
// A name unlike them all may be the root of a project that is not loaded.
func (r *Rule) CheckRoots(roots []string) error {
	for _, m := range r.Matches {
		for i, glob := range slices.Concat(m.path, m.from) {
			root, _, _ := strings.Cut(glob, "/")
			meant, near := yamlfile.Nearest(root, roots)
			if !near || slices.ContainsFunc(roots, func(root string) bool { return mayBeUnder(glob, root) }) {
				continue
			}
			key := "vfs_path"
			if i >= len(m.path) {
				key = "vfs_from"
			}
			return r.Errorf(m.At.Key(key), "%s never matches, since no rule declares %s/; did you mean %q?", glob, root, meant)
		}
	}
	return nil
}

// Handles reports whether the rule's scripts may run on a file operation in a namespace.
func (r *Rule) Handles(n score.Namespace) bool {
	under := func(glob string) bool { return mayBeUnder(glob, n.Root) }
	return slices.ContainsFunc(r.Matches, func(m Match) bool {
		return slices.ContainsFunc(m.Events, lib.IsFileEvent) && m.table.match(n.Table) &&
			(m.path == nil || slices.ContainsFunc(m.path, under))
	})
}
