package statusbar

import (
	"slices"
	"strings"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// prefixHints names Ragtime's own keys, as they are bound now. Those of tmux need no reminder.
func (b *Bar) prefixHints() []view.Hint {
	var hints []view.Hint
	for _, command := range [...]struct{ name, does string }{
		{"overview", "overview"},
		{"new-agent", "agent"},
		{"review", "review"},
		{"tasks", "tasks"},
		{"board", "board"},
		{"messages", "mail"},
		{"trace", "trace"},
		{"needs-you", "needs you"},
		{"detach", "detach"},
		{"help", "help"},
	} {
		if _, key, ok := strings.Cut(b.host.KeyFor(command.name), " "); ok {
			hints = append(hints, view.Hint{Key: key, Does: command.does})
		}
	}
	return hints
}

// hintLine fits hints in room. The last, which is the way out, always stays,
// and so does ?, which lists them all.
func hintLine(t *theme.Theme, hints []view.Hint, room int) theme.Line {
	hints = slices.Clone(hints)
	for i := len(hints) - 2; i >= 0 && draw(t, hints).Width() > room; i-- {
		if hints[i].Key != "?" {
			hints = slices.Delete(hints, i, i+1)
		}
	}
	return draw(t, hints).Truncate(room)
}

func draw(t *theme.Theme, hints []view.Hint) theme.Line {
	var line theme.Line
	for _, hint := range hints {
		line = slices.Concat(line, theme.Line{theme.Space(1)}, t.Press(hint.Key, hint.Does), theme.Line{theme.Space(1)})
	}
	return line
}
