package trace

import (
	"cmp"
	"slices"

	events "ragtime/mux/trace"
	"ragtime/score/store"
	"ragtime/tui/details"
	"ragtime/tui/theme"
)

const eventWidth = 13

// Render implements view.View.
func (v *Trace) Render(width, height int) string {
	return theme.Render(theme.Clip(v.lines(v.host.Theme(), width, height), width, height))
}

func (v *Trace) lines(t *theme.Theme, width, height int) []theme.Line {
	state := theme.Line{theme.S(t.Muted, "following")}
	if !v.following() {
		state = t.Press("G", "follows")
	}
	lines := t.Title("TRACE", theme.Line{theme.S(t.Muted, "of "+cmp.Or(v.session, "all agents"))}, state, width)
	if len(v.entries) == 0 {
		empty := theme.Line{theme.S(t.Muted, " No agent has done anything yet. ")}
		return append(lines, append(empty, t.Press(v.host.KeyFor("new-agent"), "starts one.")...))
	}
	nameWidth := 0
	for _, e := range v.entries {
		nameWidth = max(nameWidth, min(len(e.Session), width/5))
	}
	lines = append(lines, v.list.Render(t, len(v.entries), width, (height-theme.TitleRows)*2/3, func(i int) theme.Line {
		return row(t, v.entries[i], nameWidth, width-3)
	})...)
	lines = append(lines, theme.Line{t.Rule(width)})
	return append(lines, theme.Indent(whole(t, v.entries[v.list.Chosen], width-2), 1)...)
}

func row(t *theme.Theme, e events.Entry, nameWidth, width int) theme.Line {
	what, summary := theme.S(t.Muted, shortName(e)), theme.S(t.Muted, e.Summary)
	switch e.Event {
	case "pre-tool-use":
		what.Style, summary.Style = t.Strong, t.Text
	case "user-prompt-submit":
		what.Style, summary.Style = t.Accent, t.Text
	case "permission-request":
		what.Style = t.Warn
	}
	if e.Failed {
		what.Style = t.Bad
	}
	left := slices.Concat(
		theme.Line{theme.S(t.Muted, theme.Clock(e.Time)+"  ")},
		theme.Line{theme.S(t.Accent, e.Session)}.Fit(nameWidth), theme.Line{theme.Space(2)},
		theme.Line{what}.Fit(eventWidth), theme.Line{theme.Space(1), summary},
	)
	return theme.Spread(left, decision(t, e), width)
}

func shortName(e events.Entry) string {
	switch e.Event {
	case "pre-tool-use":
		return e.Tool
	case "post-tool-use":
		if e.Failed {
			return "↳ failed"
		}
		return "↳ finished"
	case "permission-request":
		return "? " + e.Tool
	case "user-prompt-submit":
		return "prompt"
	}
	return e.Event
}

func decision(t *theme.Theme, e events.Entry) theme.Line {
	switch e.Decision {
	case "approve":
		return theme.Line{theme.S(t.Good, "✓ approved")}
	case "deny":
		return theme.Line{theme.S(t.Bad, "× denied")}
	case "ask":
		return theme.Line{theme.S(t.Warn, "? asked")}
	}
	return nil
}

// whole is everything known of an event.
func whole(t *theme.Theme, e events.Entry, width int) []theme.Line {
	lines := []theme.Line{{
		theme.S(t.Strong, e.Event+" "+e.Tool),
		theme.S(t.Muted, "  "+e.Session+", shell "+e.ShellID+", "+cmp.Or(e.Agent, "no agent")),
	}}
	if decided := decision(t, e); decided != nil {
		lines = append(lines, theme.Paragraph(decided[0].Style, decided[0].Text+" "+e.Reason, width)...)
	}
	if e.Failed {
		lines = append(lines, theme.Paragraph(t.Bad, "× failed\n"+e.Output, width)...)
	}
	if input, err := store.Decode(e.Input); err == nil {
		return append(lines, details.Fields(t, input, width)...)
	}
	return append(lines, theme.Paragraph(t.Text, e.Summary, width)...)
}
