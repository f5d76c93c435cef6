package risk

import (
	"strings"

	"ragtime/cmd/repo/diff"
)

// maxMarks is how many lines may lie between a skip and its test's name.
const maxMarks = 40

// A place is a line among the changes to a file.
type place struct {
	file string
	line int
}

// movedSkips finds where a test that was skipped already is taken out, and where it is put in again. That adds no skip.
func movedSkips(files []diff.File) map[place]bool {
	found := map[diff.Kind]map[string][]place{diff.Added: {}, diff.Removed: {}}
	for _, file := range files {
		if !isTest(file.Path) {
			continue
		}
		for i, line := range file.Lines {
			if text := skippedTest(file.Lines[i:]); text != "" && found[line.Kind] != nil {
				found[line.Kind][text] = append(found[line.Kind][text], place{file.Path, i})
			}
		}
	}
	moved := map[place]bool{}
	for text, from := range found[diff.Removed] {
		to := found[diff.Added][text]
		for i := range min(len(from), len(to)) {
			moved[from[i]], moved[to[i]] = true, true
		}
	}
	return moved
}

// skippedTest returns the text from a skip in the first line to its test's name, or "" if the change has no such.
func skippedTest(lines []diff.Line) (text string) {
	if !patterns().Skips.match(lines[0].Text) && !patterns().RustSkip.match(lines[0].Text) {
		return ""
	}
	for _, line := range lines[:min(len(lines), maxMarks)] {
		if line.Kind != lines[0].Kind {
			break
		} else if text += strings.TrimSpace(line.Text); patterns().TestStart.match(line.Text) {
			return text
		}
	}
	return ""
}
