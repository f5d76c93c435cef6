package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term"
)

// A submission is the task that a worktree's own work becomes.
type submission struct {
	id, title string
	earlier   task.Task // the one with that id, if it is to be used again
	same      bool      // which has these very files
}

// task returns the titles that the rules will give it.
func (s submission) task() *task.Task {
	t := &task.Task{Title: s.title, Landing: &task.Landing{}}
	if s.earlier.Landing != nil {
		t.Landing.Title = s.earlier.Landing.Title
	}
	if s.earlier.PR.IsOpen() {
		t.Title = s.earlier.Title
	}
	return t
}

// submission looks for an earlier task of the worktree's that has not landed, and all of whose work is still in it.
func (w *Work) submission(ctx context.Context, r Revision, subject string) (next submission, err error) {
	tree := w.Worktree
	var used []string // the subjects of its earlier landings
	for n := 1; next.id == ""; n++ {
		id := "land-" + tree.Name
		if n > 1 {
			id += fmt.Sprint("-", n)
		}
		t, exists, err := task.Get(w.Project.service.Score, id)
		if err != nil {
			return next, err
		}
		tip, err := r.Repo.Resolve(ctx, git.Heads+BranchOf(id))
		switch {
		case err != nil:
			return next, err
		case !exists && tip == "":
			next.id = id
		case t.Landing == nil || t.Landing.Outside != tree.Top:
			if t.Landed != "" && t.Project == w.Repo.Root && tree.Landings > 0 {
				used = append(used, t.Title)
			}
		default:
			files, _ := r.Repo.TreeOf(ctx, cmp.Or(tip, t.Commit)) // if it is gone, nothing is lost with it
			asTaken, _ := r.Repo.TreeOf(ctx, t.Landing.OutsideCommit)
			untouched := t.Landing.OutsideCommit != "" && slices.Contains([]string{"", asTaken, t.Landing.OutsideTree}, files)
			if next.same = files == r.Tree; next.same || t.State != task.Active && untouched {
				next.id, next.earlier = id, t
			} else if t.PR.IsOpen() { // the work goes on from its last round
				next.id, next.earlier = id, t
			}
		}
	}
	switch {
	case subject != "" && !slices.Contains(used, subject):
		next.title = subject
	case tree.Landings == 0:
		next.title = cmp.Or(tree.Title, "Work of "+tree.Name)
	default:
		files, err := r.Repo.ChangedPaths(ctx, r.Base, r.Tree)
		next.title = fmt.Sprintf("Follow-up %d of %s: change %s", tree.Landings, tree.Name, term.Some(files, 2))
		return next, err
	}
	return next, nil
}

// submitOutside makes a task of a worktree's own work.
func (s *Service) submitOutside(ctx context.Context, by Caller, w *Work, req LandRequest) (string, error) {
	choices := req.choices()
	g, err := s.gather(ctx, w, cmp.Or(Via(choices.Text("via")), w.via))
	if err != nil {
		return "", err
	}
	r := Revision{Repo: w.Repo.Git, Base: g.Base, Tree: g.Tree}
	if req.Shown != nil && req.Shown.Tree != g.Tree { // approve compares the rest, once the task has its target
		return "", ErrChanged
	}
	next, err := w.submission(ctx, r, g.Subject)
	if err != nil {
		return "", err
	}
	switch earlier := next.earlier; {
	case earlier.State == task.Proposed && (next.same || g.Empty || g.Tree == earlier.Landing.OutsideTree), next.same && (earlier.State == task.Queued || earlier.State == task.Checking):
		w.Task = &earlier // the last rt land was interrupted, or the queue is held up
		return next.id, s.submitTask(ctx, by, w, req)
	case g.Empty:
		why := w.Worktree.Name + " has no work to land"
		if w.Worktree.Landings > 0 {
			why += ": it has changed nothing since its work last landed"
		}
		return "", errors.New(strings.Join(append([]string{why}, g.Found...), "; "))
	case earlier.PR.IsOpen() && earlier.Landing.OutsideTree != "":
		if err := w.addTo(ctx, earlier, &g); err != nil {
			return "", err
		}
	}
	fields := score.Object{"id": next.id, "title": cmp.Or(req.Title, next.title), "commit": g.Work, "state": task.Queued}
	if next.earlier.PR.IsOpen() {
		delete(fields, "title")
		fields["follows"] = next.earlier.Commit
	}
	if req.Shown != nil || !by.IsHuman() { // the user's own branch moves only if they ask
		fields["state"] = task.Review
	}
	var landing score.Object
	if err := convert(map[string]any{"base": g.Base, "began": g.Base, "review": !by.IsHuman(), "outside": g.outside, "others": g.Others, "found": g.Found}, &landing); err != nil {
		return "", err
	}
	maps.Copy(landing, choices)
	fields["landing"] = map[string]any(landing)
	for _, session := range s.sessions() {
		if session.Worktree == w.Worktree.Top && (session.Live() || fields["owner"] == nil) {
			fields["owner"], fields["owner_id"] = session.Name, session.ShellID
		}
	}
	answer, err := w.Project.Ask("land-work", fields)
	if answer == nil && err == nil {
		err = errors.New("no rule answers the command land-work: see builtin:landing-commands in `rt rules list`")
	}
	return next.id, err
}

// addTo makes gathered work the whole of a task whose pull request is open: what that has, and what has been done since.
func (w *Work) addTo(ctx context.Context, t task.Task, g *gathered) error {
	repo := w.Repo.Git
	if files, err := repo.TreeOf(ctx, t.Commit); err != nil || files == t.Landing.OutsideTree && g.Commit != "" {
		return err // the worktree has all of it
	}
	follows, err := repo.IsAncestor(ctx, t.Commit, g.Work)
	if follows || err != nil {
		g.Base, g.Commit = t.Landing.Base, t.Landing.OutsideCommit
		return err
	}
	// A later round, or a colleague, has added to the pull request. What is new since the worktree was last taken goes on top.
	stuck := fmt.Errorf("the pull request of task %s has changes that do not merge with those of %s: to have it go on from there, run rt task return %[1]s TEXT", t.ID, w.Worktree.Name)
	if g.Commit == "" || t.Landing.OutsideCommit == "" {
		return stuck
	}
	taken, err := repo.Commit(ctx, git.Commit{Tree: t.Landing.OutsideTree, Message: keptOutside})
	if err != nil {
		return err
	}
	since, err := repo.Commit(ctx, git.Commit{Tree: g.Tree, Parents: []string{taken}, Message: keptOutside})
	if err != nil {
		return err
	}
	both, err := repo.Merge(ctx, taken, since, t.Commit)
	if err != nil || both.Conflicts != nil {
		return cmp.Or(err, stuck)
	}
	if g.Work, err = repo.Commit(ctx, git.Commit{Tree: both.Tree, Parents: []string{t.Commit, g.Work}, Message: keptOutside}); err != nil {
		return err
	}
	if newer, err := repo.IsAncestor(ctx, g.Base, t.Landing.Base); newer || err != nil {
		g.Base = t.Landing.Base
		return err
	}
	return nil
}
