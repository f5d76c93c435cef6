package review

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/work"
	"ragtime/cmd/work/review"
	"ragtime/term"
	"ragtime/tui/dialog"
	"ragtime/tui/view"
)

// repeatTime is longer than a keyboard waits before it repeats a key.
const repeatTime = time.Second

// verdictKey keeps a key that is held down, or typed ahead, from judging the next work before it has been read.
func (v *Review) verdictKey(key, does string, do func()) view.Binding {
	return view.Bind(key, does, func() {
		switch {
		case v.busy != "":
			v.host.Flash("still " + v.busy)
		case v.lastKey == key && time.Since(v.lastAt) < repeatTime:
			v.host.Flash(key + " came too soon after the last")
		default:
			do()
		}
	})
}

func (v *Review) land(asPR bool) {
	look, choices := v.look, review.Choices{Subject: v.ownSubject, PR: asPR}
	land := func() {
		var id string
		v.judge("landing", func() (_ string, err error) {
			id, err = look.Land(choices)
			return look.Label() + " is in the queue", err
		}, func() string { return look.Outcome(id) })
	}
	var unread []string
	if n := len(review.Unsent(v.placed)); n > 0 {
		unread = append(unread, term.Count(n, "unsent note"))
	}
	if n := len(slices.DeleteFunc(slices.Clone(v.files), func(f diff.File) bool { return !f.TooLong })); n > 0 {
		unread = append(unread, term.Count(n, "file")+" too long to show")
	}
	if len(look.Held) > 0 && !v.holdsRead {
		unread = append(unread, "holds that only i shows")
	}
	if unread == nil {
		land()
		return
	}
	dialog.Confirm(v.host, "land it with "+strings.Join(unread, " and ")+"?", land)
}

func (v *Review) sendBack() {
	look := v.look
	send := func(words string) {
		from := v.from
		v.judge("returning", func() (string, error) {
			notes, err := look.Notes() // one that has just been written may not be on show yet
			if err != nil {
				return "", err
			}
			return look.Return(words, review.Unsent(look.Place(context.Background(), from, notes)))
		}, nil)
	}
	if slices.ContainsFunc(v.notes, func(n review.Note) bool { return !n.Sent() }) {
		send("")
		return
	}
	dialog.Compose(v.host, "what should change?", "", func(words string) {
		if words = strings.TrimSpace(words); words != "" {
			send(words)
		}
	})
}

func (v *Review) discard() { v.judge("discarding", v.look.Discard, nil) }

// judge carries out a verdict and moves on. outcome, if not nil, waits for what there is to say of one that has succeeded.
// Both are told even if the view has been closed.
func (v *Review) judge(doing string, verdict func() (said string, err error), outcome func() string) {
	v.busy = doing
	look := v.look
	v.host.Background(func() func() {
		said, err := verdict()
		return func() {
			v.busy = ""
			open := v.ctx.Err() == nil
			if err != nil {
				if v.host.Fail(err); open && errors.Is(err, work.ErrChanged) {
					v.open(look.Name)
				}
				return
			}
			if v.host.Flash(said); open {
				v.release()
				v.shown, v.page = shown{}, page{layout: v.layout}
				v.next(said, look.WorkID)
			}
			if outcome != nil {
				v.flashLater(outcome)
			}
		}
	})
}

func (v *Review) flashLater(wait func() string) {
	v.host.Background(func() func() {
		text := wait()
		return func() {
			if text != "" {
				v.host.Flash(text)
			}
		}
	})
}
