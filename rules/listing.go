package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
	"ragtime/score"
)

// Status says what became of a rule file.
type Status string

// The statuses.
const (
	Active    Status = "active"
	Confined  Status = "confined"  // its namespaces work, but no script, until its project is trusted
	Untrusted Status = "untrusted" // does not run until then
	Stale     Status = "stale"     // the file has a mistake or awaits trust, and an earlier version runs
	Broken    Status = "broken"    // the file has a mistake, and nothing of it runs
	Disabled  Status = "disabled"
	Replaced  Status = "replaced"
)

// Info describes a rule file.
type Info struct {
	Name     string   `json:"name"`
	Status   Status   `json:"status"`
	Origin   Origin   `json:"origin"`
	Project  string   `json:"project,omitempty"`
	File     string   `json:"file"`
	Priority int      `json:"priority"`
	Roots    []string `json:"roots"`
	Events   []string `json:"events"`
	// Problem is file:line: cause, for why the file is not loaded, how its script last failed, or what can never match.
	Problem string `json:"problem,omitempty"`
	// Source is the text of the version that runs, or else of the file.
	Source string `json:"-"`
}

// List describes every rule file, in the order that the rules run.
func (e *Engine) List() []Info {
	var list []Info
	for _, entry := range e.loaded.Load().set.entries {
		list = append(list, entry.describe())
	}
	return list
}

// Problems lists the mistakes in rule files and scripts, as file:line: cause. Rules that only await
// trust are not among them: see Projects.
func (e *Engine) Problems() []string {
	v := e.loaded.Load()
	var problems []string
	for _, err := range v.trouble {
		problems = append(problems, err.Error())
	}
	for _, entry := range v.set.entries {
		if problem := entry.mistake(); problem != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

// Find returns the rule of this name that applies in a project, which may be "".
func (e *Engine) Find(name, project string) (Info, error) {
	var found Info
	var names []string
	best := -1
	for _, info := range e.List() {
		names = append(names, strings.TrimPrefix(info.Name, builtInPrefix))
		if rank := info.rank(project); (info.Name == name || info.Name == builtInPrefix+name) && rank > best {
			found, best = info, rank
		}
	}
	if best < 0 {
		name = strings.TrimPrefix(name, builtInPrefix)
		return found, fmt.Errorf("no rule is named %q; %s", name, yamlfile.Hint(name, names))
	}
	return found, nil
}

// rank orders the rules that share a name by how much each matters in a project.
func (i Info) rank(project string) int {
	switch {
	case i.Status == Replaced || i.Status == Untrusted || i.Status == Broken:
		return 0
	case i.Origin != FromProject:
		return 2
	case i.Project == project:
		return 3
	}
	return 1
}

func (e *entry) describe() Info {
	info := Info{
		Name: e.name(), Status: e.status(), Origin: e.origin, Project: e.project, File: e.file.path,
		Priority: e.priority(), Roots: []string{}, Events: []string{}, Source: string(e.file.data),
	}
	if info.Problem = e.mistake(); e.isHeld() {
		info.Problem = e.problem.Error()
	} else if info.Problem == "" && e.untrusted && e.rule.HasActions {
		info.Problem = e.rule.Errorf(rulefile.Path{"actions"}, "its scripts are off until `rt trust`; its directories work by their filters").Error()
	}
	if rule := e.shown(); rule != nil {
		if info.Events = rule.Events(); e.origin != BuiltIn {
			info.Source = rule.File.Text
		}
		for _, n := range rule.Namespaces {
			info.Roots = append(info.Roots, n.Root)
		}
	}
	return info
}

// mistake is the worst that is wrong with the file, or "". Awaiting trust is not wrong.
func (e *entry) mistake() string {
	switch failure := e.file.failure.Load(); {
	case e.problem != nil && !e.isHeld():
		return e.problem.Error()
	case failure != nil:
		return failure.text
	case e.warning != nil:
		return e.warning.Error()
	}
	return ""
}

func (e *entry) isHeld() bool {
	_, ok := errors.AsType[held](e.problem)
	return ok
}

func (e *entry) status() Status {
	switch {
	case e.isHeld() && e.rule == nil:
		return Untrusted
	case e.rule == nil:
		return Broken
	case e.problem != nil:
		return Stale
	case e.gone:
		return Replaced
	case !e.rule.Enabled:
		return Disabled
	case e.untrusted:
		return Confined
	}
	return Active
}

// Hears reports whether any script may run on events of a type.
func (e *Engine) Hears(eventType string) bool {
	return slices.ContainsFunc(e.loaded.Load().set.byEvent[eventType], func(entry *entry) bool { return !entry.untrusted })
}

// Matches reports whether any script would run on an event.
func (e *Engine) Matches(event *score.Event) bool {
	run := lib.NewRun(e.world, nil, event)
	return slices.ContainsFunc(e.loaded.Load().set.byEvent[event.Type], func(entry *entry) bool { return entry.matches(&run.Event) })
}
