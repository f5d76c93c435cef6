package trace

import (
	"cmp"
	"slices"
	"time"

	events "ragtime/mux/trace"
	"ragtime/score/store"
	"ragtime/tui/details"
	"ragtime/tui/theme"
	"ragtime/tui/viewkeys"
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
	lines := t.Title("TRACE", theme.Line{theme.S(t.Muted, "of "+cmp.Or(v.session, "all agents"))}, append(v.search.Label(t), state...), width)
	if len(v.steps) == 0 && v.search.Text != "" {
		return append(lines, viewkeys.NoMatch(t))
	} else if len(v.steps) == 0 {
		empty := theme.Line{theme.S(t.Muted, " No agent has done anything yet. ")}
		return append(lines, append(empty, t.Press(v.host.KeyFor("new-agent"), "starts one.")...))
	}
	nameWidth := 0
	for _, e := range v.steps {
		nameWidth = max(nameWidth, min(len(e.Session), width/5))
	}
	lines = append(lines, v.list.Render(t, len(v.steps), width, (height-theme.TitleRows)*2/3, func(i int) theme.Line {
		return row(t, v.steps[i], nameWidth, width-3)
	})...)
	lines = append(lines, theme.Line{t.Rule(width)})
	return append(lines, theme.Indent(whole(t, v.steps[v.list.Chosen], width-2, height-len(lines)), 1)...)
}

func row(t *theme.Theme, e events.Step, nameWidth, width int) theme.Line {
	what, summary := theme.S(t.Muted, e.Name()), theme.S(t.Text, e.Text())
	switch {
	case e.Outcome != "":
		what.Style = t.Strong
	case e.Event == events.Prompt || e.Answer != "":
		what.Style = t.Accent
	default:
		summary.Style = t.Muted
	}
	left := slices.Concat(
		theme.Line{theme.S(t.Muted, theme.Clock(e.Time)+"  ")},
		theme.Line{theme.S(t.Accent, e.Session)}.Fit(nameWidth), theme.Line{theme.Space(2)},
		theme.Line{what}.Fit(eventWidth), theme.Line{theme.Space(1), summary},
	)
	right := result(t, e)
	if right == nil {
		right = decision(t, e)
	}
	if last := e.LastLine(); last != "" { // it takes what the call leaves, and at least a quarter
		room := max(width-left.Width()-right.Width()-3, width/4)
		right = slices.Concat(theme.Line{theme.S(t.Muted, last)}.Truncate(room), theme.Line{theme.Space(1)}, right)
	}
	return theme.Spread(left, right, width)
}

func result(t *theme.Theme, e events.Step) theme.Line {
	took := ""
	if e.Took >= time.Second {
		took = " " + e.Took.Round(time.Second).String()
	}
	switch e.Outcome {
	case "":
		return nil
	case events.Succeeded:
		return theme.Line{theme.S(t.Good, "✓"), theme.S(t.Muted, took)}
	case events.Failed, events.Denied:
		return theme.Line{theme.S(t.Bad, "× "+string(e.Outcome)), theme.S(t.Muted, took)}
	case events.Asking:
		return theme.Line{theme.S(t.Warn, "? "+string(e.Outcome))}
	default:
		return theme.Line{theme.S(t.Muted, string(e.Outcome))}
	}
}

func decision(t *theme.Theme, e events.Step) theme.Line {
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
func whole(t *theme.Theme, e events.Step, width, height int) []theme.Line {
	lines := []theme.Line{{
		theme.S(t.Strong, e.Name()),
		theme.S(t.Muted, "  "+e.Session+", shell "+e.ShellID+", "+cmp.Or(e.Agent, "no agent")),
	}}
	if decided := decision(t, e); decided != nil {
		lines = append(lines, theme.Paragraph(decided[0].Style, decided[0].Text+" "+e.Reason, width)...)
	}
	if input, err := store.Decode(e.Input); err == nil {
		lines = append(lines, details.Fields(t, input, width)...)
	} else {
		lines = append(lines, theme.Paragraph(t.Text, cmp.Or(e.Answer, e.Summary), width)...)
	}
	style, output := t.Muted, e.Output
	if e.Failed {
		style, output = t.Bad, cmp.Or(output, "× failed")
	}
	// The end of the output tells most, so it gets up to half of the room even after a long input.
	printed := theme.Paragraph(style, output, width)
	printed = printed[len(printed)-min(len(printed), max(height-len(lines), height/2, 0)):]
	return append(lines[:min(len(lines), max(height-len(printed), 0))], printed...)
}
