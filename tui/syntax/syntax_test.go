package syntax

import (
	"slices"
	"strings"
	"testing"

	"ragtime/tui/theme"
)

// of is the text of a line's runs of one kind.
func of(line string, runs []Run, kind theme.Code) (text string) {
	from := 0
	for _, run := range runs {
		if run.Kind == kind {
			text += line[from:run.To]
		}
		from = run.To
	}
	return text
}

func TestRunsCoverTheRightBytesWhateverCameBefore(t *testing.T) {
	lines := []string{"/* 漢字", "ends */ func f() {\r", "x := \"\xff\"", strings.Repeat("1+", longestLine), "\treturn \"é\" // why"}
	runs := Lines("src/cart.go", lines)
	got := []string{of(lines[0], runs[0], theme.Comment), of(lines[1], runs[1], theme.Comment), of(lines[1], runs[1], theme.Keyword),
		of(lines[4], runs[4], theme.Quoted), of(lines[4], runs[4], theme.Comment)}
	if want := []string{"/* 漢字", "ends */", "func", `"é"`, "// why"}; !slices.Equal(got, want) || runs[2] != nil || runs[3] != nil {
		t.Errorf("got %q, and %v and %d runs for the lines that are no text", got, runs[2], len(runs[3]))
	}
	if runs := Lines("notes.unknown", lines); slices.ContainsFunc(runs, func(r []Run) bool { return r != nil }) {
		t.Errorf("an unknown language has %v", runs)
	}
}
