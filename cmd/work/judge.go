package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/term"
)

// mostOthers bounds the commits that a task's record lists as not its author's.
const mostOthers = 200

// A judgement is what some work's history says of it. It is kept with a task, since the worktree that knows goes on to other work.
type judgement struct {
	Others  []string `json:"others,omitempty"` // the commits that are not its author's, and that the target lacks
	Named   string   `json:"named,omitempty"`  // says so
	Found   []string `json:"found,omitempty"`  // what it undoes, or has left behind
	Subject string   `json:"subject,omitempty"`
	Words   string   `json:"words,omitempty"`

	commits []git.Logged // all that the work has
}

// reasons are those to hold the work.
func (j judgement) reasons() []string {
	if j.Named == "" {
		return j.Found
	}
	return append([]string{j.Named}, j.Found...)
}

// waitFor holds the work until the target has some commits.
func (j *judgement) waitFor(commits []git.Logged, why string) {
	for _, c := range commits[max(0, len(commits)-mostOthers):] {
		j.Others = append(j.Others, c.ID)
	}
	j.Named = why + ": " + named(commits)
}

// judge follows measure.
func (d *draft) judge(ctx context.Context, r Revision) (j judgement, err error) {
	h, err := d.readHistory(ctx)
	if err != nil {
		return j, err
	}
	j.commits = slices.DeleteFunc(slices.Clone(h.commits), func(c git.Logged) bool { return !h.inWork[c.ID] })
	others, err := d.othersIn(ctx, h)
	if err != nil {
		return j, err
	}
	if len(others) > 0 && !r.Empty {
		j.waitFor(others, fmt.Sprintf("it has commits that are not its author's, and that %s lacks", cmp.Or(d.target.Name(), "the target")))
	} else if needed, err := d.builtOn(ctx); err != nil {
		return j, err
	} else if len(needed) > 0 {
		j.waitFor(needed, fmt.Sprintf("it conflicts with %s until that has the commits that it started from", d.target.Name()))
	}
	said := h.authored()
	if said == nil {
		said = []git.Logged{{}} // only its author gives it a subject
	}
	// If others' changes are let in, their words come too. The author may have amended one of those commits.
	j.Subject, j.Words = wordsOf(append(said, worded(others)...))
	if j.Found, err = d.undone(ctx, r, h); d.unrelated && !r.Empty {
		j.Found = append(j.Found, fmt.Sprintf("its history has no commit in common with %s, so it is compared with %.7s, which it started from", cmp.Or(d.target.Name(), "the target"), d.fork))
	}
	if err != nil || d.in == nil {
		return j, err
	}
	left, err := d.leftBehind(ctx, r, h)
	folded, unread := d.foldedIn(ctx, r, h)
	provided, unlisted := d.providedIn(ctx, r)
	j.Found = slices.Concat(j.Found, left, folded, provided)
	return j, cmp.Or(err, unread, unlisted)
}

// providedIn says so if what was provided cannot be left out of the work, because its author has edited or copied it.
func (d *draft) providedIn(ctx context.Context, r Revision) ([]string, error) {
	if r.Empty || !d.in.HasProvided() {
		return nil, nil
	}
	paths, err := d.in.Traces(ctx, r.Repo, r.Base, r.Tree)
	if paths != nil {
		return []string{fmt.Sprintf("it may have, in %s, what setup or .worktreeinclude put into its worktree", some(paths))}, err
	}
	return nil, err
}

func named(commits []git.Logged) string {
	var names []string
	for _, c := range slices.Backward(commits) {
		names = append(names, fmt.Sprintf("%.7s %q", c.ID, term.Shortened(c.Subject, longestSubject)))
	}
	return term.Some(names, 5)
}

// history is the commits that the work's base and target lack, and that its worktree has been at or it has now.
type history struct {
	moves   []git.ReflogEntry // of the worktree's HEAD since the work began there, the oldest first
	commits []git.Logged      // each after its parents
	byID    map[string]git.Logged
	inWork  map[string]bool // by id
	before  map[string]bool // by id: what it started from
	own     map[string]bool // by identity
	amended map[string]bool // by identity: others' commits to which the author has added
}

// identity is what a commit shares with the copies that a rebase or a cherry-pick makes of it.
func identity(c git.Logged) string { return fmt.Sprint(c.Author, c.When, c.Subject) }

func (h *history) isOwn(id string) bool {
	c, ok := h.byID[id]
	return ok && h.own[identity(c)]
}

// reach returns the ids of the history's commits that lead to any of the tips.
func (h *history) reach(tips ...string) map[string]bool {
	reached := map[string]bool{}
	for tips = slices.Clone(tips); len(tips) > 0; {
		c, ok := h.byID[tips[0]]
		if tips = tips[1:]; ok && !reached[c.ID] {
			reached[c.ID], tips = true, append(tips, c.Parents...)
		}
	}
	return reached
}

func (d *draft) readHistory(ctx context.Context) (h *history, err error) {
	h = &history{byID: map[string]git.Logged{}, own: map[string]bool{}, amended: map[string]bool{}}
	known := slices.Clone(d.known)
	if d.in != nil {
		if h.moves, err = d.in.Git.Reflog(ctx, "HEAD"); err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(h.moves, func(m git.ReflogEntry) bool { return m.Reason == git.Attached }); at >= 0 && d.branch != "" {
			h.moves, known = h.moves[:at+1], append(known, h.moves[at].Commit)
		}
		slices.Reverse(h.moves)
	}
	tips := append([]string{d.head}, known...)
	for _, move := range h.moves {
		tips = append(tips, move.Commit)
	}
	if h.commits, err = d.repo.Git.Log(ctx, git.Range{Tips: tips, Not: []string{d.fork, d.target.Tip}}); err != nil {
		return nil, err
	}
	for _, c := range h.commits {
		h.byID[c.ID] = c
	}
	h.inWork, h.before = h.reach(d.head), h.reach(d.began)
	judged := h.reach(known...)
	for _, c := range h.commits {
		wasOwn := judged[c.ID] && !h.before[c.ID] && len(d.others) < mostOthers && !slices.Contains(d.others, c.ID)
		if wasOwn || c.Subject == d.savedAs() {
			h.own[identity(c)] = true
		}
	}
	if err := d.findUnlogged(ctx, h); err != nil {
		return nil, err
	}
	h.findMade()
	return h, nil
}

// findUnlogged deals with a reflog whose start has been expired. Of the commits from before it, those that are on nobody else's branch count as the author's.
func (d *draft) findUnlogged(ctx context.Context, h *history) error {
	first := d.head
	if len(h.moves) > 0 {
		first = h.moves[0].Commit
	}
	if _, lacked := h.byID[first]; d.in == nil || !lacked || h.before[first] || len(h.moves) > 0 && h.moves[0].Reason == git.Attached {
		return nil
	}
	refs, err := d.repo.Git.RefsUnder(ctx, git.Heads, "refs/remotes/")
	if err != nil {
		return err
	}
	elsewhere := append([]string{d.fork, d.began}, d.others...)
	for _, ref := range refs {
		if !strings.HasSuffix(ref.Name, "/"+cmp.Or(d.branch, d.in.Branch)) {
			elsewhere = append(elsewhere, ref.Commit)
		}
	}
	own, err := d.repo.Git.Log(ctx, git.Range{Tips: []string{first}, Not: elsewhere})
	for _, c := range own {
		h.own[identity(c)] = true
	}
	return err
}

// findMade adds to the author's own the commits that the reflog says were made in the worktree, and not only copied there.
func (h *history) findMade() {
	for i, move := range h.moves {
		c, ok := h.byID[move.Commit]
		action, _, _ := strings.Cut(move.Reason, ":")
		_, step, _ := strings.Cut(action, " (")
		made := slices.Contains([]string{"commit", "commit (initial)", "revert", "am"}, action)
		if slices.Contains([]string{"amend)", "reword)", "squash)", "fixup)", "continue)"}, step) && i > 0 {
			last := h.moves[i-1].Commit
			earlier, lacked := h.byID[last]
			made = h.isOwn(last) && slices.Equal(earlier.Parents, c.Parents) || !lacked && step == "amend)"
		}
		if ok && made {
			h.own[identity(c)] = true
		} else if ok && step == "amend)" {
			h.amended[identity(c)] = true
		}
	}
}

// authored returns the commits whose messages are the author's words.
func (h *history) authored() (commits []git.Logged) {
	for _, c := range h.commits {
		if h.inWork[c.ID] && !h.before[c.ID] && h.isOwn(c.ID) {
			commits = append(commits, c)
		}
	}
	return worded(commits)
}

// worded leaves out merges, and the commits whose messages are Ragtime's.
func worded(all []git.Logged) (commits []git.Logged) {
	for _, c := range all {
		if c.Subject == keptOutside { // its body is the message of what it carries over, if anything
			c.Subject, c.Body, _ = strings.Cut(c.Body, "\n")
		}
		if len(c.Parents) < 2 && c.Subject != "" && !strings.HasPrefix(c.Subject, savedPrefix) && !strings.Contains(c.Body, taskTrailer) {
			commits = append(commits, c)
		}
	}
	return commits
}

// othersIn returns the commits in the work that are not its author's, unless the target has them in another form.
func (d *draft) othersIn(ctx context.Context, h *history) (others []git.Logged, err error) {
	for _, c := range h.commits {
		if h.inWork[c.ID] && len(c.Parents) < 2 && !h.isOwn(c.ID) {
			others = append(others, c)
		}
	}
	return d.notOnTarget(ctx, h, others)
}

// notOnTarget leaves out those of a history's commits that the target has as copies, or squashed.
func (d *draft) notOnTarget(ctx context.Context, h *history, others []git.Logged) ([]git.Logged, error) {
	tip := d.target.Tip
	if len(others) == 0 || tip == "" {
		return others, nil
	}
	recent, err := d.repo.Git.Log(ctx, git.Range{Tips: []string{tip}, Not: []string{d.began}, NoMerges: true, Limit: 1000})
	onTarget := map[string]bool{}
	for _, c := range recent {
		onTarget[identity(c)] = true
	}
	var squashed map[string]bool
	if newest := others[len(others)-1].ID; d.repo.Merged(ctx, newest, tip) {
		squashed = h.reach(newest)
	}
	return slices.DeleteFunc(others, func(c git.Logged) bool { return onTarget[identity(c)] || squashed[c.ID] }), err
}
