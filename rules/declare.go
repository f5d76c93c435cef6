package rules

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/rules/rulefile"
	"ragtime/score"
)

// declare makes the set the Score's, with its docs arranged for the guide.
func (s *set) declare(to *score.Score) error {
	namespaces := s.namespaces()
	var docs []doc
	for _, e := range s.entries {
		if e.inForce() && !e.untrusted && e.rule.Doc != "" {
			under, closeness := e.rule.Closest(namespaces)
			docs = append(docs, doc{strings.TrimSpace(e.rule.Doc), under, closeness})
		}
	}
	var intro []string
	points := map[*score.Namespace][]string{}
	slices.SortStableFunc(docs, func(a, b doc) int { return cmp.Compare(b.closeness, a.closeness) })
	for _, d := range docs {
		switch {
		case d.under == nil:
			intro = append(intro, d.text)
		case d.closeness == rulefile.Declares || strings.Contains(d.text, "\n\n"):
			d.under.Doc = strings.TrimSpace(d.under.Doc + "\n\n" + d.text)
		default:
			points[d.under] = append(points[d.under], "- "+strings.ReplaceAll(d.text, "\n", "\n  "))
		}
	}
	// The rules that add a paragraph to another's namespace form one list, the fullest first.
	for under, list := range points {
		slices.SortStableFunc(list, func(a, b string) int { return len(b) - len(a) })
		under.Doc = strings.TrimSpace(under.Doc + "\n\n" + strings.Join(list, "\n"))
	}
	if err := to.Declare(s, namespaces, intro); err != nil {
		return err
	}
	var names []string
	for _, e := range s.entries {
		if e.inForce() {
			names = append(names, e.rule.Name)
		}
	}
	_ = to.DropIndexes(names) // a failure costs only speed
	return nil
}

// A doc is a rule's part of the guide. It goes under the directory that the rule is closest to, or else at the top.
type doc struct {
	text      string
	under     *score.Namespace
	closeness rulefile.Closeness
}

// namespaces lists those in force: first the records, those with the most directories ahead, and last the single files.
func (s *set) namespaces() []score.Namespace {
	var all []score.Namespace
	for _, e := range s.entries {
		if !e.inForce() {
			continue
		}
		for _, n := range e.rule.Namespaces {
			if n.Doc = strings.TrimSpace(n.Doc); e.untrusted {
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
	}
	return 3 + len(n.Dirs)
}
