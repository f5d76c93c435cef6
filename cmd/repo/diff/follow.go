package diff

import (
	"slices"
	"strings"
)

// Place is a line of a file. Line 0 is the file as a whole.
type Place struct {
	Path string
	Line int
}

// Follow returns where a line of the old tree is in the new. If it is not there as it was, but for its
// indentation, the place is that of what replaced it and intact is false.
func Follow(files []File, from Place) (to Place, intact bool) {
	at := slices.IndexFunc(files, func(f File) bool { return f.OldPath == from.Path && f.Status != 'A' })
	if at < 0 {
		return from, true
	}
	f := files[at]
	to = Place{f.Path, from.Line}
	if from.Line == 0 || f.Binary || f.TooLong {
		return to, from.Line == 0
	}
	for i, line := range f.Lines {
		switch {
		case line.Old > from.Line:
			return to, true
		case line.Old == from.Line && line.Kind == Removed:
			to.Line = f.Lines[i+line.Twin].New
			if line.Twin != 0 && sameText(line.Text, f.Lines[i+line.Twin].Text) {
				return to, true
			}
			if moved, ok := movedTo(files, line.Text); ok {
				return moved, true
			}
			return to, false
		}
		shift := line.New - line.Old
		switch line.Kind {
		case Added:
			shift++
		case Removed:
			shift--
		}
		to.Line = from.Line + shift
	}
	return to, true
}

// movedTo finds the one added line with this text. Of several, any could be the wrong one.
func movedTo(files []File, text string) (to Place, ok bool) {
	found := 0
	for _, f := range files {
		for _, line := range f.Lines {
			if line.Kind == Added && sameText(line.Text, text) {
				to, found = Place{f.Path, line.New}, found+1
			}
		}
	}
	return to, found == 1 && strings.ContainsFunc(text, inWord)
}

func sameText(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
