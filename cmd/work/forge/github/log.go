package github

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/work/forge"
	"ragtime/term"
)

// Log is part of forge.Forge. A job's own log can be read while the rest of its run goes on.
func (g *GitHub) Log(ctx context.Context, c forge.Check) (string, error) {
	if !c.HasLog {
		return "", nil
	}
	path := fmt.Sprintf("repos/%s/actions/jobs/%s/logs", g.repo, c.ID)
	log := new(excerpt)
	err := g.api(ctx, nil, log, path, "--allow-escape-sequences") // a newer gh refuses a coloured log without it
	if err != nil && strings.Contains(err.Error(), "unknown flag") {
		err = g.api(ctx, nil, log, path)
	}
	if err != nil {
		return "", err
	}
	return log.String(), nil
}

// What is kept of a log, in bytes, so that all of it fits in a message.
const (
	longestLine  = 300
	longestSigns = 1200
	longestEnd   = 1800
	linesOfSign  = 4
	failedSteps  = 2
)

var (
	timestamp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`) })
	sign      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(FAIL|FAILED|ERROR|panicked|Traceback)\b|\w*[Ee]rror(:|\[| TS)|^(panic:|not ok|E  )|[✗✕✖●]`)
	})
)

// An excerpt is written a log of any size. Of each step that failed it keeps the end, and the first signs of failure,
// which a test runner may print long before.
type excerpt struct {
	partial []byte
	number  int // of the line
	step    step
	failed  []string
	cleanUp bool // the job's own steps are over
}

type line struct {
	number int
	text   string
}

type step struct {
	signs, end         []line
	signBytes, endSize int
	following          int    // how many more lines belong to the last sign
	atError            []line // end, as it was at the last error
}

func (e *excerpt) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if room := 8*longestLine - len(e.partial); room > 0 {
			e.partial = append(e.partial, piece[:min(len(piece), room)]...)
		}
		if piece[len(piece)-1] == '\n' {
			e.endLine()
		}
	}
	return len(p), nil
}

func (e *excerpt) endLine() {
	text := strings.TrimRight(ansi.Strip(timestamp().ReplaceAllString(string(e.partial), "")), " \r\n")
	e.partial = e.partial[:0]
	e.cleanUp = e.cleanUp || text == "Post job cleanup."
	if e.cleanUp || text == "" || text == "##[endgroup]" {
		return
	}
	if strings.HasPrefix(text, "##[group]Run ") && e.step.atError != nil && len(e.failed) < failedSteps {
		e.failed = append(e.failed, e.step.String())
	}
	if strings.HasPrefix(text, "##[group]Run ") {
		e.step = step{}
	}
	e.number++
	e.step.add(line{e.number, term.SafeText(cut(strings.TrimPrefix(text, "##[group]"), longestLine))})
}

func (s *step) add(l line) {
	if s.signBytes < longestSigns {
		if sign().MatchString(l.text) {
			s.following = linesOfSign
		}
		if s.following > 0 {
			s.signs, s.signBytes, s.following = append(s.signs, l), s.signBytes+len(l.text)+1, s.following-1
		}
	}
	for s.end, s.endSize = append(s.end, l), s.endSize+len(l.text)+1; s.endSize > longestEnd && len(s.end) > 1; s.end = s.end[1:] {
		s.endSize -= len(s.end[0].text) + 1
	}
	if strings.HasPrefix(l.text, "##[error]") {
		s.atError = s.end
	}
}

func (s *step) String() string {
	end := s.end
	if s.atError != nil {
		end = s.atError
	}
	var lines []string
	last := 0
	show := func(l line) {
		if last > 0 && l.number > last+1 {
			lines = append(lines, "…")
		}
		lines, last = append(lines, l.text), l.number
	}
	for _, l := range s.signs {
		if l.number < end[0].number {
			show(l)
		}
	}
	for _, l := range end {
		show(l)
	}
	return strings.Join(lines, "\n")
}

// String is called once, at the end of the log.
func (e *excerpt) String() string {
	e.endLine()
	if e.failed == nil || e.step.atError != nil && len(e.failed) < failedSteps {
		e.failed = append(e.failed, e.step.String())
	}
	return strings.Join(e.failed, "\n…\n")
}
