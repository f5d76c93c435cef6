package steps

import (
	"context"
	"errors"
	"slices"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
)

// move lands a batch, if the target is still at the tip that it was merged onto. If not, the result is empty.
func (st *step) move(ctx context.Context) (r result, err error) {
	if same, err := st.reopen(ctx); !same || err != nil {
		return r, err
	}
	err = st.target.advance(ctx, st.Tip, st.Head)
	if checkout, isLocal := st.target.(local); isLocal && err != nil && !errors.Is(err, git.ErrMoved) {
		// Taken before a try that fails, the fingerprint cannot miss the change that clears the way.
		r.Fingerprint = checkout.fingerprint(ctx)
		err = st.target.advance(ctx, st.Tip, st.Head)
	}
	if err == nil {
		st.clearUp(ctx, st.Parts...)
		r.Landed = true
		return r, nil
	}
	if errors.Is(err, git.ErrMoved) || isGone(ctx, st.repo.Git, st.Head) {
		return result{}, nil
	}
	refusal, refused := errors.AsType[*git.RefusedError](err)
	way, inTheWay := errors.AsType[*git.InTheWay](err)
	if !inTheWay && !refused {
		return r, err
	}
	paths, unread := st.changedPaths(ctx)
	r.InTheWay = map[string]string{}
	for id, changed := range paths {
		var why string
		if refused && namesAny(refusal.Words, changed) { // as for a file that is too large, or has a key
			why = refusal.Error()
		} else if inTheWay {
			why = inTheWayOf(way, changed)
		}
		if why != "" {
			r.InTheWay[id] = why
		}
	}
	if len(r.InTheWay) == 0 {
		r.Refused = refused
		return r, errors.Join(err, unread)
	}
	return r, nil
}

// reopen finds the target, and reports whether it is still the one that the merge found.
func (st *step) reopen(ctx context.Context) (same bool, err error) {
	if err := st.open(ctx); err != nil {
		return false, err
	}
	if settings, _ := st.project.Settings(); st.Via == work.ViaLocal && settings.TargetBranch(st.From) == st.Place.Branch {
		st.target = local{st.repo.Git, st.Place.Branch} // whether it is still there, the move asks anyway
		return true, nil
	}
	at, _, err := st.findTarget(ctx)
	return at == st.Place, err
}

// inTheWayOf says which of the files that a task changes are in its way, or returns "".
func inTheWayOf(way *git.InTheWay, changed []string) string {
	slices.Sort(changed)
	own := *way
	own.Paths = slices.DeleteFunc(slices.Clone(way.Paths), func(path string) bool {
		_, found := slices.BinarySearch(changed, path)
		return !found
	})
	if len(own.Paths) == 0 {
		return ""
	}
	return own.Error()
}
