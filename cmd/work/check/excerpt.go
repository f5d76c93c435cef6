package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ragtime/term"
)

// earlyFailures returns the first lines of a log that name a failure, unless they are near its end.
// A task's author gets only the end, where some test runners have nothing but what passed.
func earlyFailures(log string) (found []string) {
	const nearEnd, most = 30, 6
	failed := regexp.MustCompile(`^(--- FAIL|FAIL(ED)?\b|not ok\b|error(\[\w+\])?:|panic:|[✕✖✗●] )|\bFAILED$`)
	lines := strings.Split(ansi.Strip(log), "\n")
	for _, line := range lines[:max(0, len(lines)-nearEnd)] {
		if line = strings.TrimSpace(line); len(found) < most && failed.MatchString(line) {
			if line = term.Shortened(term.SafeLine(line), 200); !slices.Contains(found, line) {
				found = append(found, line)
			}
		}
	}
	return found
}
