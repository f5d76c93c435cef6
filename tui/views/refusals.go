package views

import (
	"errors"

	"ragtime/score"
	"ragtime/tui/records"
)

// refusals follows what the Score refuses outside the UI. A shell ignores an
// error from close, so the status bar may be the only place that tells of one.
type refusals struct{ seen int64 }

// next returns the latest refusal, if it is new.
func (r *refusals) next(s *score.Score) (score.Entry, bool) {
	entries, err := s.History(score.HistoryQuery{Refusals: true, After: r.seen, Limit: 1})
	if err != nil || len(entries) == 0 {
		return score.Entry{}, false
	}
	r.seen = entries[0].ID
	return entries[0], true
}

// announceRefusal stops the human for their own, and only mentions an agent's, which is told itself.
func (s *Set) announceRefusal() {
	entry, ok := s.refusals.next(s.app.Score)
	switch {
	case !ok, entry.Writer == score.Human+":"+records.Human.Terminal: // the view has said so
	case entry.Actor == score.Human:
		s.host.Fail(errors.New(entry.Path + ": " + entry.Reason))
	default:
		s.host.Flash(entry.Actor + " was refused: " + entry.Reason)
	}
}
