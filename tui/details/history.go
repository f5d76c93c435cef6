package details

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"ragtime/score"
	"ragtime/tui/theme"
)

const historyIndent = 2

// historyLines says who did what, when and through which rule, and then each
// field that changed or why it was refused.
func historyLines(t *theme.Theme, e score.Entry, width int) []theme.Line {
	what := theme.S(t.Text, describe(e))
	body := changedFields(t, e, width-historyIndent)
	if e.Reason != "" {
		what = theme.S(t.Bad, "× "+e.Op+" refused")
		body = theme.Paragraph(t.Bad, e.Reason, width-historyIndent)
	}
	left := theme.Line{theme.S(t.Muted, theme.Clock(e.Time)+"  "), theme.S(t.Accent, e.Actor+" "), what}
	rule := theme.Line{theme.S(t.Muted, e.Rule)}.Truncate(width - left.Width() - 2)
	return append([]theme.Line{theme.Spread(left, rule, width)}, theme.Indent(body, historyIndent)...)
}

// describe puts a change in a few words, as in "moved it to active".
func describe(e score.Entry) string {
	what := "changed it"
	switch {
	case e.Before == nil:
		what = "created it in " + path.Base(path.Dir(e.Path))
	case e.After == nil:
		what = "deleted it"
	case e.From != "" && e.Path != "":
		what = "moved it to " + path.Base(path.Dir(e.Path))
	}
	if e.Undoes != 0 {
		what += " (undo)"
	}
	return what
}

func changedFields(t *theme.Theme, e score.Entry, width int) []theme.Line {
	if e.Before == nil || e.After == nil {
		return nil
	}
	was, is := leaves(readable(e.Key, e.Before)), leaves(readable(e.Key, e.After))
	all := maps.Clone(was)
	maps.Copy(all, is)
	var lines []theme.Line
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, after := cmp.Or(was[name], none), cmp.Or(is[name], none)
		if before == after {
			continue
		}
		lines = append(lines, theme.Line{
			theme.S(t.Muted, name+": "+theme.Truncate(before, width/3)+" → "), theme.S(t.Text, after),
		})
	}
	return lines
}
