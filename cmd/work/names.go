package work

import (
	"fmt"
	"slices"
	"strings"

	"ragtime/score"
)

func (solo Solo) numbered(n int) string {
	name := NameFor(solo.Prompt)
	switch {
	case name == "":
		return fmt.Sprint("work-", n)
	case n > 1:
		return fmt.Sprint(name, "-", n)
	}
	return name
}

// NameFor makes a short name of a prompt's first telling words, all from one line, or "" if it has none.
func NameFor(prompt string) string {
	for line := range strings.Lines(prompt) {
		if name := nameForLine(line); name != "" {
			return name
		}
	}
	return ""
}

func nameForLine(line string) string {
	const mostWords, mostBytes = 3, 24
	filler := strings.Fields("a an the to of in on at for with and or is are be it its this that my our i we you please can could would should s t")
	var words []string
	size := 0
	for _, word := range score.Words(line) {
		if slices.Contains(filler, word) {
			continue
		}
		if size += len(word) + 1; len(words) == mostWords || len(words) > 0 && size > mostBytes+1 {
			break
		}
		words = append(words, strings.ToValidUTF8(word[:min(len(word), mostBytes)], ""))
	}
	return strings.Join(words, "-")
}
