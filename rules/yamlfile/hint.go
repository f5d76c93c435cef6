package yamlfile

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that word is probably a misspelling of.
func Nearest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	best, bestCost := "", 2*(max(2, min(len(word), 12)/3)+1)
	for _, candidate := range known {
		cost := 2 * levenshtein.ComputeDistance(word, candidate)
		if len(candidate) != len(word) { // of equals, swapped letters are the likelier slip
			cost++
		}
		if cost < bestCost {
			best, bestCost = candidate, cost
		}
	}
	return best, best != ""
}

// Hint says which of the known words was probably meant, or lists them all.
func Hint(word string, known []string) string {
	if meant, ok := Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "expected one of: " + strings.Join(known, ", ")
}
