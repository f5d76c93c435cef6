// Package review is a review apart from its screen: the work as it was when the human looked, the notes on its
// lines, and the verdict. Nearly all of it runs git, so keep it off the UI's goroutine.
package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/score"
)

// Look is some work at one moment. What the agent does afterwards does not change it.
type Look struct {
	work.Revision
	Name  string // as it was asked for
	Title string
	Asked string // the agent's prompt, or the task's text
	// The work is the Task's with that id, else the Worktree's own, else that in the checkout of the session with the ShellID.
	Task     string
	Worktree *worktree.Tree
	ShellID  string
	// In, if not nil, is the worktree that has the work now, whether it is its own or a task's.
	In *worktree.Tree
	// WorkID names this work and no other, even once its name is used again.
	WorkID string
	// Earlier is the tree of the last look that differed from this one, or "". Fresh says that this one has not been seen.
	Earlier string
	Fresh   bool

	App     *app.App
	project string // its root
	caller  work.Caller
	moves   sync.Map // the diffs that notes were followed through, by their two trees
}

// history is what is stored of the looks at one work.
type history struct {
	Last, Before version
	Judged       string `json:",omitempty"` // the tree that was last landed or returned
}

type version struct{ Base, Tree string }

const historyPrefix = "review/"

// Open takes the human's look at the work that a name stands for.
func Open(ctx context.Context, a *app.App, caller work.Caller, name string) (*Look, error) {
	l := &Look{Name: name, App: a, caller: caller}
	w, err := a.Work.Resolve(ctx, l.by(), name)
	if err != nil {
		return nil, err
	}
	switch l.In, l.ShellID = w.Worktree, w.ShellID; {
	case w.Task != nil:
		record, _ := a.Score.Get(score.Key{Table: task.Table, ID: w.Task.ID}) // it has just been read
		l.Task, l.WorkID, l.Title, l.Asked = w.Task.ID, TaskWorkID(record), w.Task.Title, w.Task.Body
		if author := l.Author(); l.Asked == "" && cameFromPrompt(*w.Task, author) {
			l.Asked = a.Work.PromptOf(author.Name)
		}
	case w.Worktree != nil:
		l.Worktree, l.WorkID, l.Title = w.Worktree, worktreeWorkID(w.Worktree.Git.GitDir), w.Worktree.Title
		l.Asked = cmp.Or(a.Work.PromptOf(w.Worktree.Name), l.Title)
	case w.ShellID != "":
		l.WorkID, l.Asked = "session:"+w.ShellID, a.Work.PromptOf(l.Author().Name)
	}
	if l.WorkID != "" { // else it is only a branch, which the repository has
		store, err := storeFor(a, l.WorkID)
		if err == nil {
			w, err = w.StoringIn(store)
		}
		if err != nil {
			return nil, err
		}
	}
	if l.Revision, err = w.Examine(ctx); err != nil {
		return nil, err
	}
	l.WorkID, l.project = cmp.Or(l.WorkID, "commit:"+l.Tree), w.Repo.Root
	h := l.history()
	earlier := h.Before
	if l.Fresh = h.Last.Tree != l.Tree; l.Fresh {
		earlier = h.Last
	}
	if earlier.Tree != "" {
		l.Earlier = l.onPresentBase(ctx, earlier)
	}
	return l, nil
}

func (l *Look) by() work.Caller {
	return work.Caller{Actor: app.AtUI, Cwd: l.caller.Cwd, Env: l.caller.Env}
}

// onPresentBase adds to an earlier version what the agent has merged in since, which is not its own change.
// It returns "" if that leaves nothing of the version, or git has dropped it.
func (l *Look) onPresentBase(ctx context.Context, v version) string {
	tree, err := l.Repo.TreeOf(ctx, v.Tree)
	if err == nil && v.Base != l.Base {
		var commit string
		if commit, err = l.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{v.Base}, Message: "An earlier look"}); err == nil {
			var merged git.Merged
			merged, err = l.Repo.Merge(ctx, v.Base, commit, l.Base)
			tree = merged.Tree
		}
	}
	if base, _ := l.Repo.TreeOf(ctx, l.Base); err != nil || tree == base || tree == l.Tree {
		return ""
	}
	return tree
}

// TaskWorkID is the WorkID of a task.
func TaskWorkID(r *score.Record) string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("task:%d:%s", r.Seq, r.ID)
}

// worktreeWorkID has in it the time of a file that git writes only as it makes the worktree.
func worktreeWorkID(gitDir string) string {
	info, err := os.Stat(filepath.Join(gitDir, "commondir"))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("worktree:%d:%s", info.ModTime().UnixMicro(), gitDir)
}

// gone reports whether the work with that id no longer exists.
func gone(a *app.App, workID string) bool {
	kind, rest, _ := strings.Cut(workID, ":")
	_, name, _ := strings.Cut(rest, ":")
	switch kind {
	case "task":
		record, err := a.Score.Get(score.Key{Table: task.Table, ID: name})
		return err == nil && TaskWorkID(record) != workID
	case "worktree":
		return worktreeWorkID(name) != workID
	case "session":
		_, known := a.Agents.Get(rest)
		return !known
	}
	return false
}

func (l *Look) history() (h history) {
	data, _ := l.App.Score.Blob(historyPrefix + l.WorkID)
	_ = json.Unmarshal(data, &h) // without it, this is a first look, which shows all
	return h
}

func (l *Look) remember(judged bool) error {
	h := l.history()
	was := h
	if h.Last.Tree != l.Tree {
		h.Before, h.Last = h.Last, version{l.Base, l.Tree}
	}
	if judged {
		h.Judged = l.Tree
	}
	if h == was {
		return nil
	}
	data, _ := json.Marshal(h) // strings cannot fail
	return l.App.Score.SetBlob(historyPrefix+l.WorkID, data)
}

// Seen notes that the human has been shown this look, so that the next can start from it.
// Spent stores are deleted only now, so that the first screen does not wait for that.
func (l *Look) Seen() (err error) {
	if l.Fresh {
		err = sweepStores(l.App, l.WorkID)
	}
	return errors.Join(err, l.remember(false))
}

// Files returns the changes from Base or Earlier.
func (l *Look) Files(ctx context.Context, from string, context int, early func([]diff.File)) ([]diff.File, error) {
	return diff.Read(ctx, l.Repo, diff.Options{From: from, To: l.Tree, Context: context, Early: early})
}

// ErrReplaced means that a look's name now stands for other work.
var ErrReplaced = errors.New("that name now stands for other work: r shows it")

// Current returns nil if the work is still as this look has it, and else work.ErrChanged or another cause.
func (l *Look) Current(ctx context.Context) error {
	now, err := Open(ctx, l.App, l.caller, l.Name)
	switch {
	case err != nil:
		return err
	case now.WorkID != l.WorkID:
		return ErrReplaced
	}
	return l.Compare(ctx, now.Revision)
}

// Label is what the human knows the work by.
func (l *Look) Label() string {
	if l.Task != "" {
		return "task " + l.Task
	}
	return cmp.Or(l.Author().Name, strings.TrimPrefix(l.Name, work.OfAgent))
}

// State is the task as it is now, if the work is one's. It runs no git.
func (l *Look) State() (t task.Task) {
	if l.Task != "" {
		t, _, _ = task.Get(l.App.Score, l.Task)
	}
	return t
}

// Author is the session that does the work, or zero. It runs no git.
func (l *Look) Author() (author agent.Session) {
	if l.Worktree == nil {
		author, _ = l.App.Agents.Get(cmp.Or(l.ShellID, l.State().OwnerID))
		return author
	}
	for _, s := range l.App.Agents.List() {
		if s.Worktree == l.Worktree.Top && (!author.Live() || author.ShellID == "" || s.Live() && s.Agent != "" && author.Agent == "") {
			author = s
		}
	}
	return author
}

// Next looks at the first work that waits for a verdict, passing over the keys in skip. That is a task in review,
// and then an agent that has stopped with changes in its worktree. It returns nil if none does.
func Next(ctx context.Context, a *app.App, caller work.Caller, skip []string) (*Look, error) {
	records, err := a.Score.Query(task.Table, score.Query{Where: score.Filter{"state": task.Review}})
	var names []string
	for _, r := range records {
		if !slices.Contains(skip, TaskWorkID(r)) {
			names = append(names, work.OfTask+r.ID)
		}
	}
	sessions := a.Agents.List()
	slices.SortStableFunc(sessions, func(a, b agent.Session) int { return a.Since.Compare(b.Since) })
	for _, s := range sessions {
		if s.Worktree != "" && s.Task == "" && slices.Contains([]agent.State{agent.Idle, agent.Shell, agent.Exited}, s.State) {
			names = append(names, work.OfAgent+s.Name)
		}
	}
	for _, name := range names {
		l, err := Open(ctx, a, caller, name)
		if err != nil || slices.Contains(skip, l.WorkID) { // its worktree may be gone, which must not hide the rest
			continue
		}
		if l.State().State == task.Review || l.waits(ctx) {
			return l, nil
		}
	}
	return nil, cmp.Or(err, ctx.Err())
}

// waits reports whether a worktree has work of its own that has had no verdict. One on no branch has only what its last task left.
func (l *Look) waits(ctx context.Context) bool {
	if l.Worktree == nil || l.history().Judged == l.Tree {
		return false
	}
	branch, _ := l.Worktree.Git.Branch(ctx)
	return !l.Empty && branch != ""
}
