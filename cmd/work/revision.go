package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
)

// Revision is some work at one moment: the changes from Base to Tree. They are what is shown, and all that lands.
type Revision struct {
	Repo   git.Repo // where to ask about them
	Base   string   // a commit
	Tree   string
	Commit string // has Tree, and descends from Base. Only work that has been saved has one
	Empty  bool

	Stranded []string // what is not in Tree, because no commit can carry it

	// Only Examine gives these.
	Held        []string  // why it must not land unasked
	SubmittedAs string    // the id of the task that a worktree's own work was last queued as, if that has not landed
	landsAs     task.Task // as far as that makes the message of its commit
}

// Revision returns the work as it is now, uncommitted and new files too. It moves no ref, and changes no file.
func (w *Work) Revision(ctx context.Context) (Revision, error) {
	d, err := w.draft(ctx)
	if err != nil {
		return Revision{}, err
	}
	return d.measure(ctx)
}

// Glance is Revision, but stores nothing in the repository. The revision can be read until drop is called.
func (w *Work) Glance(ctx context.Context) (r Revision, drop func(), err error) {
	folder, err := os.MkdirTemp("", "rt-look")
	if err != nil {
		return r, nil, err
	}
	drop = func() { os.RemoveAll(folder) }
	if w, err = w.StoringIn(folder); err == nil {
		r, err = w.Revision(ctx)
	}
	if err != nil {
		drop()
	}
	return r, drop, err
}

// StoringIn returns the work for looks that store what they must in a folder of the caller's, and not in the repository.
func (w *Work) StoringIn(folder string) (_ *Work, err error) {
	looked := *w
	if w.Repo != nil {
		repo := *w.Repo
		repo.Git, err = repo.Git.StoringIn(folder)
		looked.Repo = &repo
	}
	return &looked, err
}

// Examine is Revision with what a reviewer wants to know besides, which takes longer.
func (w *Work) Examine(ctx context.Context) (r Revision, err error) {
	d, err := w.draft(ctx)
	if err == nil {
		r, err = d.measure(ctx)
	}
	t := w.Task
	switch {
	case err != nil || w.ShellID != "" || t != nil && t.Landing == nil:
		return r, err
	case t != nil && t.IsLanding() && w.Worktree == nil: // it was judged when it was saved
		if r.Held, r.landsAs = t.Held, *t; !t.Busy() {
			var moved []string
			if moved, err = requestOf(*t).movedOn(ctx, r.Repo); moved != nil && !slices.Contains(r.Held, moved[0]) {
				r.Held = slices.Concat(r.Held, moved)
			}
		}
		return r, err
	}
	j, err := d.judge(ctx, r)
	if r.Held = j.reasons(); t == nil && w.Worktree != nil && err == nil {
		var next submission
		next, err = w.submission(ctx, r, j.Subject)
		if t, r.SubmittedAs = next.task(), next.earlier.ID; next.same { // the rules may have found more
			r.Held = append(r.Held, slices.DeleteFunc(next.earlier.Held, func(why string) bool { return slices.Contains(r.Held, why) })...)
		}
	}
	if t != nil {
		landing := *t.Landing
		landing.Subject, landing.Words = j.Subject, j.Words
		r.landsAs = *t
		r.landsAs.Landing = &landing
	}
	return r, err
}

// Wording returns the subject of the commit that examined work would land as, and what its author's commits add to that.
// The title is the one that the human has chosen, or "".
func (r Revision) Wording(title string) (subject, words string) {
	t := r.landsAs
	if t.Landing == nil {
		return title, ""
	}
	landing := *t.Landing
	t.Landing, landing.Title = &landing, cmp.Or(title, landing.Title)
	return Subject(t), authorsWords(t)
}

// A draft is what git has of some work, before it is made out how much of that is the work's own.
type draft struct {
	repo     *worktree.Project
	target   Target // zero if it is missing, which the queue names
	head     string // the commit that the files go on from
	tree     string // the files, or "" if they are head's
	stranded []string

	base  string // what the work was last counted from
	began string // what it first started from

	in     *agentTree // where it was made, if that still knows
	branch string     // the task's, or "" for work outside any
	known  []string   // commits whose history has been judged before, when only these were not the author's:
	others []string

	fork         string // set by measure: where head leaves what is not the work's
	withProvided string // the files, before measure takes out those that are not the work's
	built        bool   // measure has made the base, which is therefore not in head's history
	unrelated    bool   // head's history has nothing of the target's
	clashing     string // a commit of the work on fork, if measure has found that it conflicts with the target
}

func (w *Work) draft(ctx context.Context) (d *draft, err error) {
	t := w.Task
	switch {
	case w.Repo == nil:
		return nil, fmt.Errorf("task %s has no work of its own: nobody has done it in a worktree", t.ID)
	case t != nil && t.Landing == nil && t.Landed != "":
		return &draft{repo: w.Repo, head: t.Landed, base: t.Landed + "^"}, nil
	case t != nil && t.Landing == nil: // it changed nothing
		return &draft{repo: w.Repo, head: t.Commit, base: t.Commit}, nil
	case w.ShellID != "":
		s, err := w.Repo.Git.Snapshot(ctx, nil)
		if s.Head == "" && err == nil { // there is no commit yet
			if s.Head, err = w.Repo.Git.EmptyTree(ctx); err != nil {
				return nil, err
			}
		}
		return &draft{repo: w.Repo, head: s.Head, base: s.Head, tree: s.Tree, stranded: s.Stranded}, err
	}
	target := git.InBackground(ctx, w.Target)
	switch {
	case t != nil:
		d, err = w.taskDraft(ctx, *t)
	case w.Worktree != nil:
		d, err = readAgentTree(ctx, w.Repo, w.Worktree).ownDraft()
	default:
		d = &draft{repo: w.Repo}
		if d.head, err = w.Repo.Git.Resolve(ctx, git.Heads+w.Branch); err == nil {
			d.base, err = w.Repo.Head(ctx)
		}
		d.known = []string{d.head}
	}
	if err == nil {
		d.target, _ = target()
	}
	return d, err
}

func (w *Work) taskDraft(ctx context.Context, t task.Task) (d *draft, err error) {
	req := requestOf(t)
	if d = req.draft(w.Repo); w.Worktree != nil {
		d.in = readAgentTree(ctx, w.Repo, w.Worktree)
		return d, d.in.fill(d)
	}
	req.Pinned = t.IsLanding() && !t.Busy()
	if d.head, err = req.head(ctx, w.Repo.Git); d.head == "" && err == nil {
		err = fmt.Errorf("task %s has no work yet", t.ID)
	}
	d.known = append(d.known, d.head)
	return d, err
}

// measure leaves out of the draft what is not its work: what it started from or has taken in from the target,
// what Ragtime put into its worktree, and what the target has come by in another way.
func (d *draft) measure(ctx context.Context) (r Revision, err error) {
	repo := d.repo.Git
	r = Revision{Repo: repo, Tree: d.tree, Stranded: d.stranded}
	if r.Tree == "" {
		if r.Tree, err = repo.TreeOf(ctx, d.head); err != nil {
			return r, err
		}
	}
	if err := d.findFork(ctx); err != nil {
		return r, err
	}
	d.withProvided = r.Tree
	r.Base = d.fork
	var gained func() ([]git.PathChange, error) // by the target
	if tip := d.target.Tip; tip != "" && tip != d.fork {
		gained = git.InBackground(ctx, func(ctx context.Context) ([]git.PathChange, error) { return repo.PathChanges(ctx, d.fork, tip) })
	} else if d.in == nil || !d.in.HasProvided() {
		baseTree, err := repo.TreeOf(ctx, r.Base)
		r.Empty = baseTree == r.Tree
		return r, err
	}
	changes, err := repo.PathChanges(ctx, r.Base, r.Tree)
	if err == nil && d.in != nil {
		changes, err = d.dropProvided(ctx, &r, changes)
	}
	if r.Empty = len(changes) == 0; err != nil || gained == nil || r.Empty {
		return r, err
	}
	theirs, err := gained()
	if err != nil {
		return r, err
	}
	return r, d.dropLanded(ctx, &r, changes, theirs)
}

// findFork finds the commit that the work's changes are counted from. That is later than the recorded
// one if the agent has merged the target, and earlier if it has gone back: neither may count as its change.
func (d *draft) findFork(ctx context.Context) error {
	repo, tip := d.repo.Git, d.target.Tip
	forks, err := repo.MergeBases(ctx, d.head, d.base, tip)
	if err != nil && tip != "" { // the recorded one may have been pruned
		forks, err = repo.MergeBases(ctx, d.head, tip)
	}
	if len(forks) == 0 && err == nil && d.base != "" { // as after an amend of the project's first commit
		d.fork, d.built, d.unrelated = d.base, true, true
		return nil
	} else if len(forks) == 0 {
		return cmp.Or(err, fmt.Errorf("the work has no commit in common with %s", cmp.Or(d.target.Branch, "what it started from")))
	}
	// There are several if it started from commits that the target lacks, and has merged the target since.
	d.fork = forks[0]
	for _, other := range forks[1:] {
		common, err := repo.MergeBase(ctx, d.fork, other)
		if err != nil {
			return err
		}
		both, err := repo.Merge(ctx, common, d.fork, other)
		if err != nil {
			return err
		}
		if both.Conflicts != nil { // they cannot be told apart, so it has those commits too, and is held for them
			d.built = false
			d.fork, err = repo.MergeBase(ctx, d.head, tip)
			return err
		}
		if d.fork, err = repo.Commit(ctx, git.Commit{Tree: both.Tree, Parents: []string{d.fork, other}, Message: countedFrom}); err != nil {
			return err
		}
		d.built = true
	}
	return nil
}

const countedFrom = "Stand for what the work is counted from"

// dropProvided takes out what setup or .worktreeinclude made, which the agent may have staged or committed. It returns the other changes.
func (d *draft) dropProvided(ctx context.Context, r *Revision, changes []git.PathChange) (_ []git.PathChange, err error) {
	provided, asBefore := d.in.Provided(), map[string]git.Entry{}
	changes = slices.DeleteFunc(changes, func(c git.PathChange) bool {
		if !provided(c.Path) {
			return false
		}
		asBefore[c.Path] = c.Old
		return true
	})
	if len(asBefore) > 0 {
		r.Tree, err = r.Repo.TreeWith(ctx, r.Tree, asBefore)
		d.tree = r.Tree
	}
	return changes, err
}

// dropLanded adds to the base those of the work's changes that the target has too, as after a squash elsewhere.
func (d *draft) dropLanded(ctx context.Context, r *Revision, changes, theirs []git.PathChange) error {
	onTarget := byPath(theirs)
	identical, overlaps := map[string]git.Entry{}, false
	for _, c := range changes {
		if their, ok := onTarget[c.Path]; ok && their.New == c.New {
			identical[c.Path] = c.New
		} else if ok {
			overlaps = true
		}
	}
	var baseTree string
	var err error
	if overlaps {
		baseTree, err = d.withCommonLines(ctx, *r)
	}
	if baseTree == "" && err == nil && len(identical) > 0 {
		baseTree, err = r.Repo.TreeWith(ctx, r.Base, identical)
	}
	if baseTree == "" || err != nil {
		return err
	}
	if was, err := r.Repo.TreeOf(ctx, r.Base); was == baseTree || err != nil {
		return err
	}
	r.Empty, d.built = baseTree == r.Tree, true
	r.Base, err = r.Repo.Commit(ctx, git.Commit{Tree: baseTree, Parents: []string{r.Base}, Message: countedFrom})
	return err
}

// withCommonLines returns the work's tree less what it would change on the target, or "" if a conflict keeps git from telling.
func (d *draft) withCommonLines(ctx context.Context, r Revision) (string, error) {
	repo, tip := r.Repo, d.target.Tip
	work, err := repo.Commit(ctx, git.Commit{Tree: r.Tree, Parents: []string{r.Base}, Message: "Stand for the work"})
	if err != nil {
		return "", err
	}
	landed, err := repo.Merge(ctx, r.Base, work, tip)
	if err != nil {
		return "", err
	} else if landed.Conflicts != nil && d.repo.Merged(ctx, work, tip) { // the target took it whole, and has changed those lines since
		return r.Tree, nil
	} else if landed.Conflicts != nil {
		d.clashing = work
		return "", nil
	}
	after, err := repo.Commit(ctx, git.Commit{Tree: landed.Tree, Message: "Stand for the target with the work"})
	if err != nil {
		return "", err
	}
	undo, err := repo.Commit(ctx, git.Commit{Tree: tip + "^{tree}", Parents: []string{after}, Message: "Take the work back"})
	if err != nil {
		return "", err
	}
	without, err := repo.Merge(ctx, after, undo, work)
	if without.Conflicts != nil {
		return "", err
	}
	return without.Tree, err
}

func byPath(changes []git.PathChange) map[string]git.PathChange {
	index := make(map[string]git.PathChange, len(changes))
	for _, c := range changes {
		index[c.Path] = c
	}
	return index
}

// seal gives a revision of a draft whose files are committed its commit.
func (d *draft) seal(ctx context.Context, r *Revision) (err error) {
	if r.Commit = d.head; d.tree == "" && !d.built {
		return nil
	}
	parents := []string{d.head}
	if d.built {
		parents = append(parents, r.Base)
	}
	r.Commit, err = r.Repo.Commit(ctx, git.Commit{Tree: r.Tree, Parents: parents, Message: d.savedAs()})
	return err
}

// savedAs is the subject of the commits that Ragtime makes of the work.
func (d *draft) savedAs() string {
	if d.branch == "" {
		return keptOutside
	}
	return savedOn(d.branch)
}
