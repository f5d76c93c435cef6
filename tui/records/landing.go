package records

import (
	"slices"
	"strings"

	"ragtime/cmd/work/task"
	"ragtime/tui/theme"
)

// Mark is the sign and the word for how a task stands.
func Mark(t *theme.Theme, its task.Task) theme.Mark { return t.Directory(its.Stage()) }

// PullRequest is its number, and then what it waits for. It is nil for none.
func PullRequest(t *theme.Theme, pr *task.PR) theme.Line {
	if pr == nil {
		return nil
	}
	style := t.Accent
	if pr.InTrouble() {
		style = t.Bad
	} else if !pr.IsOpen() {
		style = t.Muted
	}
	number, waitsFor, _ := strings.Cut(pr.Status(), " ")
	return theme.Line{theme.S(style, number), theme.S(style, " "+waitsFor)}
}

// Story is what there is to know of a task under its title, the most pressing first.
func Story(t *theme.Theme, its task.Task, width, height int) (lines []theme.Line) {
	if why := (Card{Task: its}).Why(t); why != nil {
		lines = theme.Excerpt(why[0].Style, its.Why(), width, height)
	}
	if its.PR != nil {
		lines = append(lines, append(PullRequest(t, its.PR), theme.S(t.Muted, "  "+its.PR.URL)))
		lines = append(lines, theme.Excerpt(t.Warn, its.PR.NeedsYou, width, height)...)
	}
	if its.Notes != its.Why() {
		lines = append(lines, theme.Excerpt(t.Text, strings.TrimSpace(its.Notes), width, height)...)
	}
	more := its.Body
	if its.Returned != nil {
		more = its.Returned.Text
	}
	lines = slices.Concat(lines, Card{Task: its}.Results(t).Fold(width, 1), theme.Excerpt(t.Muted, strings.TrimSpace(more), width, height))
	return theme.Clip(lines, width, height)
}
