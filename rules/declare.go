package rules

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/score"
)

// declare makes the set the Score's, with its docs arranged for the guide: a rule's doc goes under
// the namespace that it declares or concerns, and at the top if there is none.
func (s *set) declare(to *score.Score) error {
	namespaces := s.namespaces()
	var intro []string
	for _, declaring := range []bool{true, false} {
		for _, e := range s.entries {
			if !e.inForce() || e.reach.Confined() || e.rule.Doc == "" || declaring != (len(e.rule.Namespaces) > 0) {
				continue
			}
			i := slices.IndexFunc(namespaces, func(n score.Namespace) bool {
				return n.Source == "" && (e.declares(n.Root) || !declaring && e.rule.Concerns(n))
			})
			if i < 0 {
				intro = append(intro, e.rule.Doc)
			} else {
				namespaces[i].Doc = strings.TrimSpace(namespaces[i].Doc + "\n\n" + e.rule.Doc)
			}
		}
	}
	return to.Declare(s, namespaces, intro)
}

// namespaces lists those in force: first where one can write, and last the single files.
func (s *set) namespaces() []score.Namespace {
	var all []score.Namespace
	for _, e := range s.entries {
		if !e.inForce() {
			continue
		}
		for _, n := range e.rule.Namespaces {
			if n.Doc = strings.TrimSpace(n.Doc); e.reach.Confined() {
				n.Doc = ""
			}
			all = append(all, n)
		}
	}
	slices.SortFunc(all, func(a, b score.Namespace) int {
		return cmp.Or(cmp.Compare(prominence(b), prominence(a)), cmp.Compare(a.Root, b.Root))
	})
	return all
}

func prominence(n score.Namespace) int {
	switch {
	case n.Source != "":
		return 0
	case n.Table == "":
		return 1
	case n.DynKey != nil:
		return 2
	case !slices.ContainsFunc(n.Dirs, func(d score.Dir) bool { return d.Writable }):
		return 3
	}
	return 4
}

func (e *entry) declares(root string) bool {
	return slices.ContainsFunc(e.rule.Namespaces, func(n score.Namespace) bool { return n.Root == root })
}
