package agent

import (
	"strings"

	"ragtime/mux/attention"
	"ragtime/term"
)

// callToFinished tells the human that a turn has ended, and in what words.
// A worker that is only between tasks needs nobody.
func (r *Registry) callToFinished(s *session, a *run) {
	words := LastWords(a.said)
	betweenTasks := s.Team.Dispatch && (s.Task == "" || s.Task != a.workedOn)
	switch {
	case betweenTasks && !strings.ContainsAny(words, "?？"):
	case words == "":
		r.callHuman(s, attention.Finished, s.Name+" has finished its turn")
	default:
		r.callHuman(s, attention.Finished, s.Name+" says: "+words)
	}
}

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
