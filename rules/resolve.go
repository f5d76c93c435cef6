package rules

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/rules/rulefile"
	"ragtime/rules/yamlfile"
	"ragtime/score"
)

const builtInPrefix = "builtin:"

// An entry is a file's place in a set.
type entry struct {
	file    *file
	origin  Origin
	project string
	// rule is the version in force, which is not the file's when that has a problem. It is nil if none is.
	rule    *rulefile.Rule
	problem error
	// warning is a mistake that does not keep the rule from running.
	warning error
	// untrusted keeps its scripts from running, and its doc out of the guide.
	untrusted bool
	// replacers stand in for this rule: everywhere if gone is set, or else in their own projects.
	replacers []*entry
	gone      bool

	tables     map[string]bool // those of its own namespaces
	unscripted []string        // the roots for whose file events it has no script, and which so work by themselves
}

func (e *entry) inForce() bool { return e.rule != nil && e.rule.Enabled && !e.gone }

// A resolver decides which version of which file is in force. Files are admitted one at a time, in
// order of their right to a name, a root or a table.
type resolver struct {
	entries []*entry
	sources sources
	folders []*folder // in the order of their tiers
	beside  []*folder // not resolved here, but a server would have their roots too
	ledger  *ledger   // needed only if a project is untrusted

	untrustedDirs map[string]int // by project
}

// sources are the names that a namespace may use.
type sources struct{ scopes, files []string }

func (r *resolver) resolve() {
	r.untrustedDirs = map[string]int{}
	// What is trusted goes first, so that what is not can take nothing from it.
	for _, trusted := range []bool{true, false} {
		for _, f := range r.folders {
			if trusted != f.untrusted {
				r.admitFolder(f)
			}
		}
	}
	r.checkRoots()
}

// checkRoots only warns, because the missing root's rule may be the next file saved, and the rule's
// other conditions must go on guarding meanwhile.
func (r *resolver) checkRoots() {
	var roots []string
	for _, f := range slices.Concat(r.folders, r.beside) {
		for _, file := range f.files {
			if rule := cmp.Or(file.rule, file.good); rule != nil {
				for _, n := range rule.Namespaces {
					roots = append(roots, n.Root)
				}
			}
		}
	}
	for _, e := range r.entries {
		if e.inForce() && e.origin != BuiltIn {
			e.warning = e.rule.CheckRoots(roots)
		}
	}
}

func (r *resolver) admitFolder(f *folder) {
	// A replacement goes first because it frees roots. Then a file that was in force keeps its place
	// against a new one.
	rank := func(file *file) (rank int) {
		if rule := cmp.Or(file.rule, file.good); rule == nil || r.replacedBy(rule.Name, f) == nil {
			rank += 2
		}
		if file.good == nil || file.rule != nil && file.good != file.rule {
			rank++
		}
		return rank
	}
	for _, file := range slices.SortedStableFunc(slices.Values(f.files), func(a, b *file) int { return rank(a) - rank(b) }) {
		e := &entry{file: file, origin: f.origin, project: f.project, problem: file.err}
		if file.rule != nil {
			e.problem = r.admit(e, f, file.rule, f.untrusted)
		}
		if e.problem != nil && file.good != nil && file.good != file.rule {
			// This is not the version that was trusted, if any was.
			_ = r.admit(e, f, file.good, f.origin == FromProject)
		}
		e.problem = cmp.Or(f.outdated[file], e.problem)
		r.entries = append(r.entries, e)
	}
}

// replacedBy returns the rule of an earlier tier that a rule of this name in f would replace.
func (r *resolver) replacedBy(name string, f *folder) *entry {
	for _, e := range slices.Backward(r.entries) {
		if e.rule != nil && e.rule.Name == name && e.origin != f.origin {
			return e
		}
	}
	return nil
}

// admit puts a version of e's file in force, or says why it cannot be.
func (r *resolver) admit(e *entry, f *folder, rule *rulefile.Rule, untrusted bool) error {
	old := r.replacedBy(rule.Name, f)
	if err := r.checkName(rule, f, old); err != nil {
		return err
	}
	if name := outdatedCopyOf(e.file.data); rule.Enabled && name != "" {
		return rule.Errorf(rulefile.Path{"name"}, "this is a copy of %s from before the steps of landing changed, so it is not used: "+
			"delete it, and make your changes again in a copy from `rt rules show %[1]s`", name)
	}
	if untrusted {
		if err := r.checkUntrusted(rule, f.project, old); err != nil {
			return err
		}
	}
	if rule.Enabled {
		if err := r.checkNamespaces(rule, old); err != nil {
			return err
		}
	}
	e.rule, e.untrusted, e.tables = rule, untrusted, map[string]bool{}
	for _, n := range rule.Namespaces {
		if n.Table != "" {
			e.tables[n.Table] = true
		}
		if n.Table != "" && (untrusted || !rule.Handles(n)) {
			e.unscripted = append(e.unscripted, n.Root)
		}
	}
	if old != nil {
		old.replacers = append(old.replacers, e)
		// There is one tree, so a namespace cannot be replaced for one project alone.
		old.gone = old.gone || f.origin != FromProject || len(old.rule.Namespaces) > 0
	}
	return nil
}

func (r *resolver) checkName(rule *rulefile.Rule, f *folder, old *entry) error {
	var builtIns []string
	for _, e := range r.entries {
		switch {
		case e.rule == nil:
		case e.origin == f.origin && e.project == f.project && e.rule.Name == rule.Name:
			return rule.Errorf(rulefile.Path{"name"}, "%s already has a rule named %q: rename one of them", e.file.path, rule.Name)
		case e.origin == BuiltIn:
			builtIns = append(builtIns, e.rule.Name)
		}
	}
	if old == nil && f.origin != BuiltIn && strings.HasPrefix(rule.Name, builtInPrefix) {
		return rule.Errorf(rulefile.Path{"name"}, "there is no %s to replace; %s", rule.Name, yamlfile.Hint(rule.Name, builtIns))
	}
	return nil
}

func (r *resolver) checkNamespaces(rule *rulefile.Rule, old *entry) error {
	var others []score.Namespace
	for _, e := range r.entries {
		if e.inForce() && e != old {
			others = append(others, e.rule.Namespaces...)
		}
	}
	for i, n := range rule.Namespaces {
		at := rulefile.Path{"vfs"}.Item(i)
		for _, other := range others {
			switch {
			case other.Root == n.Root:
				return rule.Errorf(at.Key("root"), "the rule %s already declares %q: choose another root, or take that rule's name to replace it", other.Rule, n.Root)
			case n.Table != "" && other.Table == n.Table && keyField(other) != keyField(n):
				return rule.Errorf(at.Key("table"), "%s/ shows the table %s too, so both need the same dyn_key field", other.Root, n.Table)
			}
		}
		if err := r.sources.check(rule, n, at); err != nil {
			return err
		}
		others = append(others, n)
	}
	return nil
}

func keyField(n score.Namespace) string {
	if n.DynKey == nil {
		return ""
	}
	return n.DynKey.Field
}

// sourcesOf lists the sources that the built-in rules use, which are all that a server has.
func sourcesOf(builtIn *folder) (s sources) {
	for _, f := range builtIn.files {
		if f.rule == nil {
			continue
		}
		for _, n := range f.rule.Namespaces {
			if n.DynKey != nil {
				s.scopes = append(s.scopes, n.DynKey.Source)
			}
			if n.Source != "" {
				s.files = append(s.files, n.Source)
			}
			for _, served := range n.Files {
				s.files = append(s.files, served.Source)
			}
		}
	}
	return s
}

func (s sources) check(rule *rulefile.Rule, n score.Namespace, at rulefile.Path) error {
	check := func(name string, known []string, at rulefile.Path) error {
		if name == "" || slices.Contains(known, name) {
			return nil
		}
		return rule.Errorf(at.Key("source"), "unknown source %q; %s", name, yamlfile.Hint(name, known))
	}
	err := check(n.Source, s.files, at)
	if n.DynKey != nil {
		err = cmp.Or(err, check(n.DynKey.Source, s.scopes, at.Key("dyn_key")))
	}
	for i, served := range n.Files {
		err = cmp.Or(err, check(served.Source, s.files, at.Key("files").Item(i)))
	}
	return err
}
