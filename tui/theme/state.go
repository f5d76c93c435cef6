package theme

import "charm.land/lipgloss/v2"

// Mark is how a state is shown. Every glyph is one cell wide.
type Mark struct {
	Glyph, Word string
	Style       lipgloss.Style
}

// Span is the glyph alone.
func (m Mark) Span() Span { return S(m.Style, m.Glyph) }

// Label is the glyph and the word, as in "● working".
func (m Mark) Label() Span { return S(m.Style, m.Glyph+" "+m.Word) }

// Agent is the mark of a session's state.
func (t *Theme) Agent(state string) Mark {
	switch state {
	case "working":
		return Mark{"●", state, t.Good}
	case "needs-you":
		return Mark{"!", "needs you", t.Warn.Bold(true)}
	case "idle":
		return Mark{"○", state, t.Accent}
	case "finished": // idle after a turn that has not been seen
		return Mark{"◆", state, t.Accent.Bold(true)}
	case "limited":
		return Mark{"◔", state, t.Warn}
	case "starting":
		return Mark{"◌", state, t.Muted}
	case "exited":
		return Mark{"×", state, t.Muted}
	default:
		return Mark{"$", state, t.Muted}
	}
}

// Directory is the mark of a record's directory. Those of the task workflow
// have their own; any other is neutral.
func (t *Theme) Directory(name string) Mark {
	switch name {
	case "pending":
		return Mark{"○", name, t.Accent}
	case "active":
		return Mark{"●", name, t.Good}
	case "blocked":
		return Mark{"■", name, t.Warn}
	case "review":
		return Mark{"◆", name, t.Warn}
	case "held":
		return Mark{"▲", name, t.Warn.Bold(true)}
	case "proposed":
		return Mark{"⇡", name, t.Accent}
	case "queued":
		return Mark{"»", name, t.Accent}
	case "checking":
		return Mark{"◐", name, t.Good}
	case "done":
		return Mark{"✓", name, t.Muted}
	case "failed":
		return Mark{"×", name, t.Bad}
	default:
		return Mark{"◇", name, t.Text}
	}
}
