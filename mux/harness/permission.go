package harness

import (
	"slices"
	"strings"
	"unicode"
)

// Permission says how to answer a CLI's dialog that asks leave to use a tool.
type Permission struct {
	// Asks matches a screen that shows such a dialog, on which Allow allows the one use and no more.
	// Its first group is what is asked.
	Asks   Pattern `yaml:"asks"`
	Allow  string  `yaml:"allow"`
	Refuse string  `yaml:"refuse"`
}

// Asked returns what the permission dialog on a screen asks, without its frame. It is empty if there is no such dialog.
func (h *Harness) Asked(s Screen) string {
	if h.Look(s) != Dialog {
		return ""
	}
	return h.Permission.Asks.unframed(s)
}

// Said returns the agent's last answer as a screen shows it, if the description says where.
func (h *Harness) Said(s Screen) string { return h.LastWords.unframed(s) }

// unframed returns the lines of the first group that have text in them.
func (p Pattern) unframed(s Screen) string {
	found := p.compiled().FindStringSubmatch(s.text())
	if len(found) < 2 {
		return ""
	}
	var lines []string
	for line := range strings.Lines(found[1]) {
		lines = append(lines, strings.TrimFunc(line, isFrame))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// Unwrapped is what stays the same of a text on screen when the pane changes its width.
func Unwrapped(text string) string { return strings.Join(strings.FieldsFunc(text, isFrame), "") }

// isFrame is true of blanks, and of the characters that boxes are drawn with.
func isFrame(r rune) bool { return unicode.IsSpace(r) || r >= '─' && r <= '▟' }

func (p Permission) check(c *checker) {
	if p == (Permission{}) {
		return
	}
	c.pattern(p.Asks, "permission/asks")
	c.require(c.first != nil || p.Asks.compiled().NumSubexp() > 0, "permission/asks", "asks needs a group, in parentheses, around what is asked")
	c.require(p.Allow != "" && p.Refuse != "", "permission", "permission needs the keys for both allow and refuse")
}
