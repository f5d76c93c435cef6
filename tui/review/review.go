// Package review is the view in which the human reads some work, writes notes on it, and lands, returns or discards it.
// All of git's work is done in the background.
package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/diff"
	"ragtime/cmd/work"
	"ragtime/cmd/work/review"
	"ragtime/term/rescue"
	"ragtime/tui/popup"
	"ragtime/tui/view"
)

const usualContext = 3

// Review is the view.
type Review struct {
	app     *app.App
	host    view.Host
	request review.Request
	ctx     context.Context // ends when the view closes
	cancel  context.CancelFunc

	shown
	page
	colours    colours
	brief      review.Brief
	briefAt    progress
	holdsRead  bool   // all of the look's have been on show
	ownSubject string // as the user has edited it
	// checkout has the files of the look checkedOut, once the user has asked for them.
	checkout   review.Checkout
	checkedOut *review.Look
	passed     []string // the ids of the work that the user has left for later

	// busy says what is under way, during which there is no verdict. load counts the loads, and abandon ends the last.
	busy    string
	load    int
	abandon context.CancelFunc
	failure error // why there is nothing to show

	author   progress // as it was when the work was last compared with the look
	checking bool
	outdated bool
	lastKey  string
	lastAt   time.Time
}

// shown is what was loaded. It is replaced whole, and only when the user asks, so that nothing moves under their eyes.
type shown struct {
	look      *review.Look
	from      string // look.Base or look.Earlier
	context   int
	files     []diff.File
	generated map[string]bool // by path, the files that the project says are
	notes     []review.Note   // as they are stored
	placed    []review.Placed
}

// progress changes whenever the work may have.
type progress struct {
	since, updated time.Time
	state, commit  string
}

// Show opens the view. arg is a review.Request as JSON.
func Show(a *app.App, host view.Host, arg string) error {
	v := &Review{app: a, host: host, abandon: func() {}}
	if err := json.Unmarshal([]byte(arg), &v.request); err != nil {
		return err
	}
	v.ctx, v.cancel = context.WithCancel(context.Background())
	if v.request.Name == "" {
		v.next("")
	} else {
		v.open(v.request.Name)
	}
	host.Push(v)
	return nil
}

// Placement implements view.View.
func (*Review) Placement() view.Placement { return view.Full }

// Hints implements view.View.
func (v *Review) Hints() []view.Hint { return v.keys().Hints() }

// Closed implements view.Closer.
func (v *Review) Closed() {
	v.cancel()
	v.release()
}

func (v *Review) leave() {
	if v.request.Detach {
		v.host.Fail(v.host.Run("detach"))
	} else {
		v.host.Close(v)
	}
}

// Update implements view.View.
func (v *Review) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case view.Changed:
		v.refresh()
	case popup.Ended: // the user may have edited the work
		v.author = progress{}
		v.refresh()
	case tea.KeyPressMsg:
		v.keys().Press(msg)
		v.lastKey, v.lastAt = msg.String(), time.Now()
	case tea.MouseWheelMsg:
		v.wheel(msg)
	case tea.MouseClickMsg:
		v.click(msg)
	}
	return nil
}

// later runs work in the background, and then what it returns, unless the view has been closed.
func (v *Review) later(work func() (apply func())) {
	v.host.Background(func() func() {
		apply := work()
		return func() {
			if v.ctx.Err() == nil {
				apply()
			}
		}
	})
}

// open takes a new look at the work of that name.
func (v *Review) open(name string) {
	v.begin(func(ctx context.Context) (shown, error) {
		look, err := review.Open(ctx, v.app, v.request.Caller, name)
		return firstView(look), err
	})
}

// nothingWaits ends a round of reviews, with what was said of the last.
type nothingWaits struct{ said string }

func (nothingWaits) Error() string { return "nothing waits for review" }

// next goes on to the first work that waits and has not been passed.
// Work that has just been judged is passed only this once, since it may come back changed.
func (v *Review) next(said string, judged ...string) {
	if v.look != nil {
		v.passed = append(v.passed, v.look.WorkID)
	}
	passed := slices.Concat(v.passed, judged)
	v.begin(func(ctx context.Context) (shown, error) {
		look, err := review.Next(ctx, v.app, v.request.Caller, passed)
		if look == nil {
			return shown{}, cmp.Or[error](err, nothingWaits{said})
		}
		return firstView(look), nil
	})
}

func firstView(look *review.Look) shown {
	s := shown{look: look, context: usualContext}
	if look != nil {
		if s.from = look.Base; look.Fresh && look.Earlier != "" {
			s.from = look.Earlier
		}
	}
	return s
}

// reshow loads the same look from another tree, or with more or less context.
func (v *Review) reshow(from string, lines int) {
	s := shown{look: v.look, from: from, context: lines}
	v.begin(func(context.Context) (shown, error) { return s, nil })
}

// begin loads what choose picks, in place of any load under way. The first screen of new work comes ahead of the rest.
func (v *Review) begin(choose func(context.Context) (shown, error)) {
	v.abandon()
	ctx, cancel := context.WithCancel(v.ctx)
	v.load, v.busy, v.abandon = v.load+1, "reading", cancel
	load, before, early := v.load, v.look, make(chan shown, 1)
	v.later(func() func() {
		s, ok := <-early
		return func() {
			if ok && load == v.load && v.busy != "" {
				v.show(s)
			}
		}
	})
	v.later(func() func() {
		defer close(early)
		var s shown
		err := rescue.Call("loading a review", func() (err error) {
			if s, err = choose(ctx); err != nil {
				return err
			}
			s.files, err = s.look.Files(ctx, s.from, s.context, func(files []diff.File) {
				if before == nil || before.Tree != s.look.Tree {
					early <- shown{look: s.look, from: s.from, context: s.context, files: files}
				}
			})
			if err == nil {
				s.generated, err = s.look.Repo.Generated(ctx, s.look.Base, pathsOf(s.files))
			}
			if err == nil {
				s.notes, err = s.look.Notes()
				s.placed = s.look.Place(ctx, s.from, s.notes)
			}
			return err
		})
		return func() {
			if load == v.load {
				v.loaded(s, err)
			}
		}
	})
}

func (v *Review) loaded(s shown, err error) {
	v.busy = ""
	var end nothingWaits
	switch {
	case err == nil:
		v.show(s)
		v.app.Attention.Seen(s.look.Author().ShellID)
		v.later(func() func() {
			err := s.look.Seen()
			return func() { v.host.Fail(err) }
		})
		v.refresh()
	case errors.As(err, &end) && v.look != nil:
		v.passed = v.passed[:len(v.passed)-1]
		v.host.Flash("nothing else waits for review")
	case v.request.Detach: // a remark would go with the screen
		v.failure = err
	case errors.As(err, &end):
		v.host.Close(v)
		v.host.Flash(cmp.Or(end.said, err.Error()))
	default:
		if v.host.Fail(err); v.look == nil {
			v.host.Close(v)
		}
	}
}

func (v *Review) show(s shown) {
	// What is new is read from the top, or some of it could pass unseen.
	same := v.look != nil && v.look.WorkID == s.look.WorkID && v.look.Tree == s.look.Tree
	if v.look == nil || v.look.WorkID != s.look.WorkID {
		v.folds, v.ownSubject = nil, ""
	}
	if v.look != s.look {
		v.outdated, v.holdsRead, v.brief = false, false, s.look.Brief()
		v.release()
	}
	at := v.bookmark()
	v.shown, v.failure = s, nil
	if v.layOut(); same && v.cursor > 0 {
		v.returnTo(at)
	} else if !same {
		v.cursor, v.top, v.author = 0, 0, v.progress()
	}
}

func (v *Review) progress() progress {
	t := v.look.State()
	return progress{v.look.Author().Since, t.Updated, t.State, t.Commit}
}

// refresh takes up new notes, and finds out whether the author has gone on. It runs git only if either may be so.
func (v *Review) refresh() {
	if v.look == nil || v.busy != "" {
		return
	}
	look, from, load := v.look, v.from, v.load
	if now := v.progress(); now != v.briefAt {
		v.brief, v.briefAt = look.Brief(), now
	}
	if notes, err := look.Notes(); err == nil && !slices.Equal(notes, v.notes) {
		v.notes = notes
		v.later(func() func() {
			placed := look.Place(v.ctx, from, notes)
			return func() {
				if s := v.shown; load == v.load && slices.Equal(notes, v.notes) {
					s.placed = placed
					v.show(s)
					v.showBelow()
				}
			}
		})
	}
	if now := v.progress(); now != v.author && !v.checking && !v.outdated {
		v.author, v.checking = now, true
		v.later(func() func() {
			changed := errors.Is(look.Current(v.ctx), work.ErrChanged)
			return func() {
				v.checking, v.outdated = false, v.outdated || changed && look == v.look
				if v.outdated && len(v.files) == 0 && v.busy == "" {
					v.open(look.Name)
				}
				v.refresh()
			}
		})
	}
}
