package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/score"
)

// Work is one piece of work. It is a task's if it has a Task, else the Worktree's own, else that on a Branch whose
// worktree is gone, and else the changes in the checkout of a session with no worktree.
type Work struct {
	Name    string // as it was asked for
	Project *Project
	Repo    *worktree.Project

	Task     *task.Task
	Worktree *worktree.Tree // where its files are, or nil
	Branch   string
	ShellID  string

	via Via // as the human chose for the task that the worktree's own work has become
}

// These go before a name to say what it is the name of.
const (
	OfTask  = task.Table + "/"
	OfAgent = "agents/"
)

// Resolve finds the work that a name stands for: a task's id, or the name of a session or a worktree. An agent stands for
// the task that it holds, or else for one that it has handed in for review. A name that could mean two pieces of work is an error.
// It runs git, so keep it off the UI's goroutine.
func (s *Service) Resolve(ctx context.Context, by Caller, name string) (*Work, error) {
	if agent, ok := strings.CutPrefix(name, OfAgent); ok {
		return s.ofAgent(ctx, by, agent)
	}
	id, onlyTask := strings.CutPrefix(name, OfTask)
	t, isTask, err := task.Get(s.Score, id)
	if err != nil || onlyTask && !isTask {
		return nil, cmp.Or(err, fmt.Errorf("no task has the id %s", id))
	} else if onlyTask {
		return s.ofTask(ctx, by, name, t)
	}
	w, err := s.ofAgent(ctx, by, name)
	switch {
	case err != nil && isTask:
		return s.ofTask(ctx, by, name, t)
	case err != nil:
		return nil, fmt.Errorf("no task has the id %s, and %w", name, err)
	case w.Task == nil && w.Worktree != nil:
		if w, err = s.orHandedIn(ctx, w); err != nil {
			return nil, err
		}
	}
	if isTask && (t.Landing != nil || t.Landed != "") && (w.Task == nil || w.Task.ID != t.ID) {
		return nil, fmt.Errorf("%s is both an agent and a task: say %s%[1]s or %[3]s%[1]s", name, OfAgent, OfTask)
	}
	return w, nil
}

func (s *Service) ofTask(ctx context.Context, by Caller, name string, t task.Task) (w *Work, err error) {
	w = &Work{Name: name, Task: &t}
	if t.Landing == nil && t.Landed == "" && t.Commit == "" {
		return w, nil // it has no work, and may be in no project
	}
	dir := by.Cwd
	if filepath.IsAbs(t.Project) && project.Of(s.Home, dir) != t.Project {
		dir = s.Project(t.Project).Folder()
	}
	if w.Repo, err = worktree.Open(ctx, s.Home, dir, s.gitEnv(by)); err != nil {
		return nil, err
	}
	w.Project = s.Project(w.Repo.Root)
	if t.Landing != nil && t.Landing.Worktree != "" && t.Landing.Step != "starting" {
		w.Worktree = w.Repo.TreeAt(ctx, t.Landing.Worktree)
	}
	return w, nil
}

// ofAgent takes a name for a session's, from any directory, and else for a worktree's in the caller's project.
func (s *Service) ofAgent(ctx context.Context, by Caller, name string) (w *Work, err error) {
	w = &Work{Name: name}
	dir, treeName := by.Cwd, name
	if pane := s.paneOf(name); pane != nil {
		info := pane.Info()
		place := project.At(s.Home, info.Dir)
		switch here := project.Of(s.Home, by.Cwd); {
		case info.State != mux.Running && (place.Worktree == "" || here != "" && here != place.Root): // all that it still holds is the name
		case place.Worktree != "":
			dir, treeName = info.Dir, filepath.Base(place.Worktree)
		default:
			dir, w.ShellID = info.Dir, info.ID
		}
	}
	if w.Repo, err = worktree.Open(ctx, s.Home, dir, s.gitEnv(by)); err != nil {
		return nil, err
	}
	if w.Project = s.Project(w.Repo.Root); w.ShellID != "" {
		return w, nil
	}
	if w.Worktree, err = w.Repo.Tree(ctx, treeName); errors.Is(err, fs.ErrNotExist) {
		if w.Branch = w.Repo.BranchLeftBy(ctx, treeName); w.Branch != "" {
			return w, nil
		}
	}
	if err != nil {
		return nil, err
	}
	underWay, err := w.Project.Unlanded(task.Active, task.Review, task.Queued, task.Checking, task.Proposed)
	for _, t := range underWay {
		if t.State == task.Active && t.Landing.Worktree == w.Worktree.Top {
			w.Task = &t
		} else if t.Landing.Outside == w.Worktree.Top {
			w.via = cmp.Or(Via(t.Landing.Via), w.via)
		}
	}
	return w, err
}

func (s *Service) paneOf(name string) *mux.Pane {
	if s.Agents == nil {
		return nil
	}
	session, err := s.Agents.Find(name)
	if err != nil {
		return nil
	}
	return s.Mux.Pane(session.ShellID)
}

// orHandedIn returns the task that the worktree's agent has handed in for review, if there is one, and else w.
func (s *Service) orHandedIn(ctx context.Context, w *Work) (*Work, error) {
	pane := s.paneOf(w.Name)
	if pane == nil {
		return w, nil
	}
	records, err := s.Score.Query(task.Table, score.Query{Where: score.Filter{"state": task.Review, "owner_id": pane.ID()}})
	var meanings []string
	var handedIn task.Task
	for _, r := range records {
		if t := task.Of(r.Data); t.Landing != nil && t.Landing.OutsideCommit == "" { // else the worktree has all of it, and maybe more
			handedIn, meanings = t, append(meanings, OfTask+t.ID)
		}
	}
	if meanings == nil || err != nil {
		return w, err
	}
	own, drop, err := w.Glance(ctx)
	if err != nil {
		return nil, err
	}
	if drop(); !own.Empty {
		meanings = append(meanings, OfAgent+w.Name)
	}
	if len(meanings) > 1 {
		return nil, fmt.Errorf("%s has several pieces of work: say %s", w.Name, strings.Join(meanings, " or "))
	}
	return &Work{Name: w.Name, Project: w.Project, Repo: w.Repo, Task: &handedIn}, nil
}

// Target returns where the work lands.
func (w *Work) Target(ctx context.Context) (Target, error) {
	return w.Project.Target(ctx, w.Repo, w.route(ctx), false)
}

func (w *Work) route(ctx context.Context) Route {
	switch {
	case w.Task != nil:
		return RouteOf(*w.Task)
	case w.Worktree != nil:
		return Route{From: w.Worktree.From, Via: w.via}
	}
	current, _ := w.Repo.Git.Branch(ctx) // on none, it is the default
	return Route{From: current}
}
