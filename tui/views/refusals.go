package views

import (
	"cmp"
	"errors"

	"ragtime/cmd/app"
	"ragtime/score"
)

// announceRefusals tells of what the Score has refused outside the UI. A shell
// ignores an error from close, so this may be the only sign of one. The human's
// own stays until a key is pressed; an agent's, which is told itself, passes.
func (s *Set) announceRefusals() {
	for _, entry := range s.app.Score.Refusals() {
		if !entry.Time.After(s.announced) {
			continue
		}
		s.announced = entry.Time
		switch {
		case entry.Writer == score.Human+":"+app.AtUI.Terminal: // the view has said so
		case entry.Actor == score.Human:
			s.host.Fail(errors.New(cmp.Or(entry.Path, entry.Op) + ": " + entry.Reason))
		default:
			s.host.Flash(entry.Actor + " was refused: " + entry.Reason)
		}
	}
}
