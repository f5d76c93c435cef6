package risk

import (
	"path"
	"slices"
	"strings"
)

// A runner says where a test runner's settings choose the tests.
type runner struct {
	Files  pattern `yaml:"files"`
	Keys   pattern `yaml:"keys"`
	Unless pattern `yaml:"unless"`
}

// choosesOtherTests reports whether a file of settings now chooses tests, and not as it did.
func choosesOtherTests(file string, inBase, inWork func(file string) string) bool {
	return slices.ContainsFunc(patterns().Runners, func(r runner) bool {
		if !r.Files.match(strings.ToLower(path.Base(file))) {
			return false
		}
		now := r.choice(inWork(file))
		return now != "" && now != r.choice(inBase(file))
	})
}

// choice returns the lines with a key, and those that are indented below them, without what a formatter may change.
func (r runner) choice(text string) string {
	var chosen strings.Builder
	depth, wanted := -1, false // of the block that the line is in
	for line := range strings.Lines(text) {
		if patterns().Idle.match(line) {
			continue
		}
		if indent := len(line) - len(strings.TrimLeft(line, " \t")); depth < 0 || indent <= depth {
			ignored := r.Unless.match(line)
			if depth, wanted = -1, !ignored && r.Keys.match(line); wanted || ignored {
				depth = indent
			}
		}
		if wanted {
			chosen.WriteString(line)
		}
	}
	return strings.Join(strings.FieldsFunc(chosen.String(), func(r rune) bool { return strings.ContainsRune(" \t\r\n,;'\"[]{}", r) }), " ")
}
