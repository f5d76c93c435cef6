package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// Start is the part of the server that pins each note written as a file to its line, before the code can move.
// It also drops what is kept of work that is gone.
func Start(a *app.App) (stop func(), err error) {
	ctx, cancel := context.WithCancel(context.Background())
	written, done := watch.NewSignal(), make(chan struct{})
	unwatch := a.Score.Watch(func(n score.Changes) {
		if slices.ContainsFunc(n.Entries, func(e score.Entry) bool {
			return e.Key.Table == NotesTable && e.Actor != task.Ragtime.Name
		}) {
			written.Raise()
		}
	})
	rescue.Go("pinning notes", func() {
		defer close(done)
		for {
			err := rescue.Call("pinning notes", func() error { return errors.Join(pinAll(ctx, a), sweep(a), sweepStores(a, "")) })
			if err != nil && ctx.Err() == nil {
				a.Log.Warn("pin review notes", "error", err)
			}
			select {
			case <-written:
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { unwatch(); cancel(); <-done }, nil
}

func pinAll(ctx context.Context, a *app.App) error {
	notes, err := notesWhere(a.Score, score.Filter{"work": nil, "problem": nil})
	looks := map[string]*Look{}
	for _, n := range notes {
		var problem error
		if looks[n.For] == nil {
			author, _ := a.Agents.Get(n.By)
			looks[n.For], problem = Open(ctx, a, work.Caller{Cwd: cmp.Or(author.Project, "/"), Env: os.Environ()}, n.For)
		}
		if problem == nil {
			problem = looks[n.For].pin(ctx, &n)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if problem != nil {
			n.Problem = problem.Error()
		}
		err = errors.Join(err, n.save(a.Score, task.Ragtime))
	}
	return err
}

func (l *Look) pin(ctx context.Context, n *Note) error {
	if n.Work, n.Tree = l.WorkID, l.Tree; n.Removed {
		n.Tree = l.Base
	}
	if n.File == "" {
		return nil
	}
	finder := lineFinder{wanted: n.Line}
	err := l.Repo.ReadFile(ctx, &finder, n.Tree, n.File)
	if err != nil && n.Line == 0 { // the work may have deleted it
		if had, _ := l.Repo.HasPath(ctx, l.Base, n.File); had {
			err = nil
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("the work of %s has no file %q", n.For, n.File)
	case finder.lines < n.Line:
		return fmt.Errorf("%q ends at line %d", n.File, finder.lines)
	}
	l.keep(ctx, *n)
	n.Quote = quote(strings.TrimSuffix(string(finder.text), "\n"))
	return nil
}

// lineFinder keeps the start of one line of all that is written to it.
type lineFinder struct {
	wanted, lines int
	within        bool // the last line has not ended
	text          []byte
}

func (f *lineFinder) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if !f.within {
			f.lines++
		}
		if f.within = !bytes.HasSuffix(part, []byte("\n")); f.lines == f.wanted && len(f.text) <= longestQuote {
			f.text = append(f.text, part...)
		}
	}
	return len(p), nil
}

func sweep(a *app.App) error {
	histories, err := a.Score.Blobs(historyPrefix)
	for name := range histories {
		if gone(a, strings.TrimPrefix(name, historyPrefix)) {
			err = errors.Join(err, a.Score.SetBlob(name, nil))
		}
	}
	notes, unread := notesWhere(a.Score, nil)
	for _, n := range notes {
		if gone(a, n.Work) {
			err = errors.Join(err, a.Score.Remove(task.Ragtime, n.path()))
		}
	}
	return errors.Join(err, unread)
}
