package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
	"ragtime/term/rescue"
)

// A set is the rules in force at one time. It never changes, and is the Score's handler.
type set struct {
	entries []*entry // in the order that they run
	byEvent map[string][]*entry
	world   *lib.World
	// changed is called when a script's failure comes or goes.
	changed func()
}

func newSet(entries []*entry, world *lib.World, changed func()) *set {
	s := &set{entries: entries, byEvent: map[string][]*entry{}, world: world, changed: changed}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.priority(), a.priority()), cmp.Compare(a.name(), b.name()))
	})
	for _, e := range entries {
		if !e.inForce() {
			continue
		}
		events := e.rule.Events()
		if len(e.unscripted) > 0 {
			events = append(events, score.EventWrite, score.EventMove, score.EventDelete)
		}
		slices.Sort(events)
		for _, event := range slices.Compact(events) {
			s.byEvent[event] = append(s.byEvent[event], e)
		}
	}
	return s
}

// Handle runs the rules that match an event, highest priority first.
func (s *set) Handle(tx *score.Tx, event *score.Event) (score.Response, error) {
	candidates := s.byEvent[event.Type]
	if len(candidates) == 0 {
		return score.Response{}, nil
	}
	run := lib.NewRun(s.world, tx, event)
	var failed error
	for _, e := range candidates {
		err := s.run(e, run)
		if err != nil && (event.ToolName == "" || isRefusal(err)) {
			return score.Response{}, err
		}
		// A slip in one rule must not let through a tool call that another denies.
		if failed = cmp.Or(failed, err); run.Spent() {
			run = run.Renewed()
		}
	}
	return run.Response, failed
}

// isRefusal tells what a rule has decided from what has gone wrong.
func isRefusal(err error) bool {
	code := score.CodeOf(err)
	return code != score.Failed && code != score.NoSpace && code != score.TooLarge
}

func (s *set) run(e *entry, run *lib.Run) error {
	event := &run.Event
	if root, _, _ := strings.Cut(event.Path, "/"); lib.IsFileEvent(event.Type) && slices.Contains(e.unscripted, root) {
		run.Tx.Rule = e.rule.Name
		return run.Tx.Apply()
	}
	if !e.matches(event) {
		return nil
	}
	if event.Type == score.EventChange && run.Tx.Moving(e.rule.Name) {
		run.Tx.Postpone(e.id())
		return nil
	}
	run.Tx.Rule, run.Project, run.Untimed = e.rule.Name, e.project, e.origin == BuiltIn
	for _, script := range e.rule.Scripts {
		if err := script.Run(run); err != nil {
			return s.refusal(e, err)
		}
	}
	s.note(e, nil)
	return nil
}

func (s *set) note(e *entry, err error) {
	if e.file.noteRun(err, s.world.Now) {
		rescue.Go("showing a failure", s.changed) // the Score's write lock is held
	}
}

// refusal turns a script's error into the Score's.
func (s *set) refusal(e *entry, err error) error {
	if refusal, ok := errors.AsType[*lib.Refusal](err); ok {
		return &score.Error{Code: refusal.Code, Reason: cmp.Or(refusal.Why, "refused by the rule "+e.rule.Name), Rule: e.rule.Name}
	}
	code := score.CodeOf(err)
	if code != score.TooLarge && code != score.NoSpace { // anything else is the rule's own fault
		code = score.Failed
		s.note(e, err)
		s.world.Log.Warn("a rule failed", "rule", e.rule.Name, "error", err)
	}
	return &score.Error{Code: code, Reason: err.Error(), Rule: e.rule.Name}
}

func (e *entry) matches(event *lib.Event) bool {
	if e.untrusted {
		return false
	}
	if event.Type == rulefile.EventTimer {
		return event.Rule == e.id() && e.rule.Period() != 0
	}
	if event.Type == score.EventChange && event.Rule != "" {
		return event.Rule == e.id() // it matched when it was postponed
	}
	if root := event.Root(); root.Rule == builtInPrefix && e.origin != BuiltIn { // it is being announced again
		if !strings.HasPrefix(e.rule.Name, builtInPrefix) || e.rule.Name == root.Extra.Text(failedRule) {
			return false
		}
	}
	for i := range e.rule.Matches {
		if e.rule.Matches[i].Holds(event) {
			return e.sees(event) && !slices.ContainsFunc(e.replacers, func(r *entry) bool { return r.sees(event) })
		}
	}
	return false
}

// sees keeps a project's rule to that project. Its own namespaces are always its business. Other
// records are unless they, or the session that changes them, belong to another project.
func (e *entry) sees(event *lib.Event) bool {
	switch {
	case e.project == "":
		return true
	case !rulefile.IsRecordEvent(event.Type):
		return event.ProjectRoot() == e.project
	case e.tables[event.Key.Table]:
		return true
	case event.Before != nil && event.Before.Data.Text("project") != "":
		return event.Before.Data.Text("project") == e.project
	}
	return event.ProjectRoot() == e.project || event.SessionName() == "" && event.ProjectRoot() == ""
}

// id tells apart two projects' rules of one name.
func (e *entry) id() string { return e.file.path }

// shown is the version of the rule that describes the file, if any does.
func (e *entry) shown() *rulefile.Rule { return cmp.Or(e.rule, e.file.rule) }

func (e *entry) name() string {
	if rule := e.shown(); rule != nil {
		return rule.Name
	}
	return rulefile.DefaultName(e.file.path)
}

func (e *entry) priority() int {
	if rule := e.shown(); rule != nil {
		return rule.Priority
	}
	return 0
}
