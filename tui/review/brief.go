package review

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"ragtime/cmd/work/review"
	"ragtime/tui/dialog"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	labelWidth             = 9
	heldLabel, answerLabel = "Held", "Answer"
)

// fact is a part of the brief.
type fact struct {
	label, text string
	style       lipgloss.Style
}

// facts has what could change the verdict first.
func (v *Review) facts(t *theme.Theme) []fact {
	its, asked := v.brief.Task, strings.TrimSpace(v.look.Asked)
	if asked == v.look.Title { // the heading has it
		asked = ""
	}
	var pr fact
	if its.PR != nil {
		if pr = (fact{"Proposed", strings.TrimSpace(its.PR.Status() + "  " + its.PR.URL + "\n" + its.PR.NeedsYou), t.Accent}); its.PR.InTrouble() {
			pr.style = t.Bad
		}
	}
	var returned string
	if its.Returned != nil && v.brief.Verdict != review.Failed {
		returned = its.Returned.Text
	}
	subject, words := v.look.Wording(v.ownSubject)
	if subject == v.look.Title {
		subject = ""
	}
	verdicts := map[review.Verdict]lipgloss.Style{review.Awaited: t.Muted, review.Passed: t.Good, review.Doubtful: t.Warn, review.Failed: t.Bad}
	return slices.DeleteFunc([]fact{
		{heldLabel, strings.Join(v.look.Held, "\n"), t.Warn.Bold(true)},
		{"Asked", asked, t.Muted},
		{"Notes", strings.TrimSpace(its.Notes), t.Warn},
		{answerLabel, v.brief.Answer, t.Text},
		{"Returned", returned, t.Muted},
		{"Check", v.brief.Check, verdicts[v.brief.Verdict]},
		pr,
		{"Subject", subject, t.Text},
		{"Message", words, t.Muted},
	}, func(f fact) bool { return f.text == "" })
}

func (f fact) under(t *theme.Theme, lines []theme.Line) []theme.Line {
	label := theme.Line{theme.S(t.Heading, f.label)}
	for i := range lines {
		lines[i], label = slices.Concat(label.Fit(labelWidth), lines[i]), nil
	}
	return lines
}

// briefLines shares so many rows among the facts. The reasons for a hold are served first, since L approves them.
func (v *Review) briefLines(t *theme.Theme, width, height int) (lines []theme.Line) {
	facts, room := v.facts(t), width-labelWidth-2
	texts, wants := make([][]theme.Line, len(facts)), make([]int, len(facts))
	for i, f := range facts {
		texts[i] = f.excerpt(room, height+1)
		wants[i] = len(texts[i])
	}
	got := view.Share(height-1, wants...)
	if len(v.look.Held) > 0 {
		held := min(wants[0], max(height-len(facts), got[0]))
		got = append([]int{held}, view.Share(height-1-held, wants[1:]...)...)
		v.holdsRead = v.holdsRead || held == wants[0]
	}
	var more theme.Line
	for i, rows := range got {
		shown := texts[i][:rows]
		if rows < wants[i] {
			more = slices.Concat(theme.Line{theme.Space(1)}, t.Press("i", "shows the rest "), theme.Line{t.Rule(1)})
		}
		if rows > 0 && rows < wants[i] && facts[i].label == answerLabel { // a question would be at its end
			shown = texts[i][wants[i]-rows:]
			shown[0] = slices.Concat(theme.Line{theme.S(t.Muted, "…")}, shown[0])
		} else if rows > 0 && rows < wants[i] {
			shown[rows-1] = append(shown[rows-1], theme.S(t.Muted, "…"))
		}
		lines = append(lines, facts[i].under(t, shown)...)
	}
	if len(lines) == 0 {
		return nil
	}
	return append(theme.Indent(lines, 1), append(theme.Line{t.Rule(width - more.Width())}, more...))
}

// excerpt runs a fact's lines together, except those of a hold, which are several reasons.
func (f fact) excerpt(width, height int) []theme.Line {
	switch words := strings.Join(strings.Fields(f.text[:min(len(f.text), longestShown)]), " "); f.label {
	case heldLabel:
		return theme.Excerpt(f.style, f.text, width, height)
	case answerLabel:
		return theme.Paragraph(f.style, words, width)
	default:
		return theme.Excerpt(f.style, words, width, height)
	}
}

func (v *Review) showBrief() {
	v.holdsRead = true
	pager.Note{Heading: cmp.Or(v.look.Title, v.look.Label()), Body: func(t *theme.Theme, width int) (lines []theme.Line) {
		for _, f := range v.facts(t) {
			lines = append(append(lines, f.under(t, theme.Paragraph(f.style, f.text, width-labelWidth))...), nil)
		}
		return lines[:max(len(lines)-1, 0)]
	}}.Show(v.host)
}

func (v *Review) editSubject() {
	usual, _ := v.look.Wording("")
	dialog.Prompt(v.host, "subject", cmp.Or(v.ownSubject, usual), func(text string) {
		v.ownSubject = strings.TrimSpace(text)
		v.host.Flash("L lands it as: " + cmp.Or(v.ownSubject, usual))
	})
}
