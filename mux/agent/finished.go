package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/mux/attention"
	"ragtime/mux/harness"
	"ragtime/term"
)

// noteAnswer keeps what an agent has said at the end of a turn. If that comes late, the human's item takes it up.
func (r *Registry) noteAnswer(s *session, a *run, answer string) {
	called := s.State == Idle && s.pane != nil && !a.worked
	seen := called && r.finishedText(s, a) != "" && !r.options.Attention.Has(attention.Finished, s.ShellID)
	if a.said = term.SafeText(answer); a.said != "" && set(r, &s.LastAnswer, a.said) {
		r.save(s)
	}
	if called && !seen {
		r.callHuman(s, attention.Finished, r.finishedText(s, a))
	}
}

// callToFinished tells the human that a turn has ended, and in what words.
func (r *Registry) callToFinished(s *session, a *run) {
	if a.readsAnswer = a.said == "" && a.kind.LastWords != ""; a.readsAnswer {
		r.noteAnswer(s, a, a.kind.Said(a.screen))
	}
	a.worked = false
	r.callHuman(s, attention.Finished, r.finishedText(s, a))
}

// rereadAnswer follows an answer that only the screen gives, since a CLI may draw it long after the turn's end.
// It stops when keys or a command may put something else there.
func (r *Registry) rereadAnswer(s *session, a *run) {
	if !a.readsAnswer || s.State != Idle || a.Pane == nil || a.LastTyped().After(s.Since) || a.look == harness.Draft && a.screen.ShowsCommand() {
		a.readsAnswer = false
		return
	}
	shown := a.kind.Said(a.screen)
	if !strings.HasSuffix(harness.Unwrapped(a.said), harness.Unwrapped(shown)) { // a smaller pane shows only its end
		r.noteAnswer(s, a, shown)
	}
}

// finishedText is empty if the turn's end needs nobody, as with a worker that is only between tasks.
func (r *Registry) finishedText(s *session, a *run) string {
	words := LastWords(a.said)
	betweenTasks := s.Team.Dispatch && (s.Task == "" || s.Task != a.workedOn)
	switch {
	case IsQuestion(words):
		return s.Name + " asks: " + words
	case betweenTasks, s.Task != "" && r.ruleHasTold(s, words):
		return ""
	case words == "":
		return s.Name + " has finished its turn"
	}
	return s.Name + " says: " + words
}

// ruleHasTold reports whether a rule already calls the human to a session, and ends with these words.
func (r *Registry) ruleHasTold(s *session, words string) bool {
	return slices.ContainsFunc(r.options.Attention.Items(), func(item attention.Item) bool {
		return item.Kind == attention.Waiting && item.ShellID == s.ShellID && strings.HasSuffix(item.Text, words)
	})
}

// A mark within a word is part of an address or of code.
var questionMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S\?[)"'*_]*(\s|$)|\pL \?$|[？؟]`) })

// IsQuestion reports whether an agent's last words ask something.
func IsQuestion(words string) bool { return questionMark().MatchString(words) }

// LastWords is the end of an answer, where a question would be, as one short line.
func LastWords(answer string) string {
	const most = 300
	line := term.SafeLine(strings.Join(strings.Fields(answer), " "))
	if len(line) <= most {
		return line
	}
	line = strings.ToValidUTF8(line[len(line)-most:], "")
	if space := strings.IndexByte(line, ' '); space >= 0 && space < most/4 {
		line = line[space+1:]
	}
	return "…" + line
}
