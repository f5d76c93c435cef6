package rules

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"ragtime/rules/lib"
	"ragtime/rules/rulefile"
	"ragtime/score"
)

// held is the problem of a rule that would load if its project were trusted.
type held struct{ error }

// checkConfined lets a rule that awaits trust declare new namespaces on tables of its own, with
// scripts that keep to them. This is the early, readable refusal: entry.sees and lib enforce the same
// bounds as the rule runs.
func (r *resolver) checkConfined(rule *rulefile.Rule, project string, old *entry) error {
	hold := func(at rulefile.Path, what string) error {
		return held{rule.Errorf(at, "%s %v", what, lib.ErrUntrusted)}
	}
	if old != nil {
		return hold(rulefile.Path{"name"}, "replacing "+rule.Name)
	}
	if !rule.Enabled {
		return nil
	}
	for _, m := range rule.Matches {
		if i := slices.IndexFunc(m.Events, func(event string) bool { return !rulefile.IsRecordEvent(event) }); i >= 0 {
			return hold(m.At.Key("event"), "matching "+m.Events[i])
		}
	}
	for _, s := range rule.Scripts {
		if s.Privileged != nil {
			return held{s.Privileged}
		}
	}
	for i, n := range rule.Namespaces {
		at := rulefile.Path{"vfs"}.Item(i)
		if n.Source != "" || n.DynKey != nil || len(n.Files) > 0 {
			return hold(at, "serving from a source")
		}
		// The guide lists these names, so they must not be a way to write in it.
		if isProse(n.Root) || slices.ContainsFunc(n.Dirs, func(d score.Dir) bool { return isProse(d.Name) }) {
			return hold(at, "a name that is long or has spaces")
		}
		if r.usedElsewhere(n.Table, project) || !r.ledger.mayClaim(project, n.Table) || r.reserved(n.Table, project) {
			return hold(at.Key("table"), "the table "+n.Table+" has another use, so showing it")
		}
	}
	for _, table := range rule.Tables() {
		if r.usedElsewhere(table, project) {
			return hold(rulefile.Path{"match"}, "using the table "+table)
		}
	}
	if len(rule.Namespaces) == 0 {
		return hold(nil, "a rule that declares no namespace")
	}
	return nil
}

func isProse(name string) bool { return len(name) > 64 || strings.ContainsFunc(name, unicode.IsSpace) }

// usedElsewhere reports whether a rule besides the project's confined ones has a use for a table. A
// confined rule gains no right to a table by merely naming it.
func (r *resolver) usedElsewhere(table, project string) bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool {
		if e.rule == nil || e.project == project && e.reach.Confined() {
			return false
		}
		return e.tables[table] || !e.reach.Confined() && slices.Contains(e.rule.Tables(), table)
	})
}

// reserved reports whether a table belongs to another project whose turn to be admitted may be still to come.
func (r *resolver) reserved(table, project string) bool {
	owner := r.ledger.Tables[table]
	return owner != "" && owner != project && slices.ContainsFunc(r.folders, func(f *folder) bool { return f.project == owner })
}

// confine returns the tables that e may use. A project's confined rules share them.
func (r *resolver) confine(e *entry) map[string]bool {
	if r.claimed[e.project] == nil {
		r.claimed[e.project] = map[string]bool{}
	}
	if e.rule.Enabled {
		maps.Copy(r.claimed[e.project], e.tables)
	}
	return r.claimed[e.project]
}
