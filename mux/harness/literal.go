package harness

import (
	"regexp"
	"sync"

	"github.com/kballard/go-shellquote"
)

// literal matches a line in which a shell finds nothing to expand, redirect or run next.
var literal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[ \w/.,:@%+=-]|[^\x00-\x7f]|\\'|'[^'\x00]*'|"(?:[^"$\x60\\!\x00]|\\")*")+$`)
})

// LiteralWords returns the words that a shell would pass to one program, or nil if it might do anything else.
func LiteralWords(command string) []string {
	if !literal().MatchString(command) {
		return nil
	}
	words, _ := shellquote.Split(command) // its quotes are closed
	return words
}
