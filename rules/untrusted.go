package rules

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"ragtime/rules/rulefile"
	"ragtime/score"
)

// Any repository that is cloned gets this far, so nothing of an untrusted rule is compiled or run.
// Only its namespaces are read, within these limits, and they work by their filters.
const (
	maxUntrustedFiles = 32
	maxUntrustedSize  = 32 << 10 // of one file, with its aliases written out
	maxUntrustedDirs  = 64       // of one project; each may cost an index
	maxUntrustedTerms = 16       // values in one filter
)

// ErrUntrusted is wrapped by the error for what a project may not do yet.
var ErrUntrusted = errors.New("needs `rt trust`")

// held is the problem of a rule that would load if its project were trusted.
type held struct{ error }

// checkUntrusted lets a rule that awaits trust declare new namespaces on tables of its own.
func (r *resolver) checkUntrusted(rule *rulefile.Rule, project string, old *entry) error {
	hold := func(at rulefile.Path, what string) error {
		return held{rule.Errorf(at, "%s %v", what, ErrUntrusted)}
	}
	switch {
	case old != nil:
		return hold(rulefile.Path{"name"}, "replacing "+rule.Name)
	case !rule.Enabled:
		return nil
	case len(rule.Namespaces) == 0:
		return hold(nil, "a rule that declares no namespace")
	}
	dirs := r.untrustedDirs[project]
	for i, n := range rule.Namespaces {
		at := rulefile.Path{"vfs"}.Item(i)
		switch dirs += len(n.Dirs); {
		case n.Source != "" || n.DynKey != nil || len(n.Files) > 0:
			return hold(at, "serving from a source")
		case n.Badge != nil:
			return hold(at.Key("badge"), "a badge")
		// The guide lists these names, so they must not be a way to write in it.
		case isProse(n.Root) || slices.ContainsFunc(n.Dirs, func(d score.Dir) bool { return isProse(d.Name) }):
			return hold(at, "a name that is long or has spaces")
		case dirs > maxUntrustedDirs || slices.ContainsFunc(n.Dirs, hasLargeFilter):
			return hold(at, "having so many directories, or so large a filter,")
		case r.usedElsewhere(n.Table, project) || !r.ledger.mayClaim(project, n.Table):
			return hold(at.Key("table"), "the table "+n.Table+" has another use, so showing it")
		}
	}
	r.untrustedDirs[project] = dirs
	return nil
}

func isProse(name string) bool { return len(name) > 64 || strings.ContainsFunc(name, unicode.IsSpace) }

func hasLargeFilter(d score.Dir) bool {
	terms := len(d.Filter)
	for _, value := range d.Filter {
		list, _ := value.([]any)
		terms += len(list)
	}
	return terms > maxUntrustedTerms
}

// usedElsewhere reports whether any rule but the project's untrusted ones has a use for a table. That
// may be a rule of another project, whose turn to be admitted is still to come.
func (r *resolver) usedElsewhere(table, project string) bool {
	owner := r.ledger.Tables[table]
	return owner != "" && owner != project && slices.ContainsFunc(r.folders, func(f *folder) bool { return f.project == owner }) ||
		slices.ContainsFunc(r.entries, func(e *entry) bool {
			return e.rule != nil && (!e.untrusted || e.project != project) && slices.Contains(e.rule.Tables(), table)
		})
}
