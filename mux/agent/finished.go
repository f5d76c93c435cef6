package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/mux/attention"
	"ragtime/term"
)

// noteAnswer keeps what an agent has said at the end of a turn.
func (r *Registry) noteAnswer(s *session, a *run, answer string) {
	if a.said = term.SafeText(answer); a.said != "" && set(r, &s.LastAnswer, a.said) {
		r.save(s)
	}
}

// callToFinished tells the human that a turn has ended, and in what words.
// A worker that is only between tasks needs nobody.
func (r *Registry) callToFinished(s *session, a *run) {
	if a.said == "" {
		r.noteAnswer(s, a, a.kind.Said(a.screen))
	}
	words := LastWords(a.said)
	betweenTasks := s.Team.Dispatch && (s.Task == "" || s.Task != a.workedOn)
	switch {
	case IsQuestion(words):
		r.callHuman(s, attention.Finished, s.Name+" asks: "+words)
	case betweenTasks, s.Task != "" && r.ruleHasTold(s, words):
	case words == "":
		r.callHuman(s, attention.Finished, s.Name+" has finished its turn")
	default:
		r.callHuman(s, attention.Finished, s.Name+" says: "+words)
	}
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
