package yamlfile

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that word is probably a misspelling of.
func Nearest(word string, known []string) (string, bool) {
	best, bestDistance := "", max(2, min(len(word), 12)/3)+1
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), candidate); distance < bestDistance {
			best, bestDistance = candidate, distance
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
