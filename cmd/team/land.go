package team

import (
	"cmp"
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	landing "ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// Land approves a task or finishes it, or makes a task of the work that an agent has done outside any.
// It returns the task's id. title, if not "", is that of a new task.
func Land(call *command.Call, name, title string) (id string, err error) {
	t, isTask, err := task.Get(call.App.Score, name)
	if err != nil {
		return "", err
	}
	if isTask && t.Landing != nil {
		return name, landTask(call, t)
	}
	s, tree, err := worktreeNamed(call, name)
	switch {
	case err != nil && isTask && t.State == task.Review: // a rule of the user's sent it there
		return name, landTask(call, t)
	case err != nil && isTask && t.Landed != "":
		return "", fmt.Errorf("task %s has landed already, as %.7s on %s", name, t.Landed, t.LandedOn)
	case err != nil && isTask:
		return "", fmt.Errorf("task %s has no work to land", name)
	case err != nil:
		return "", err
	}
	if held, ok := heldIn(call.App, tree); ok {
		return held.ID, landTask(call, held)
	}
	if queued, ok := s.queuedAsItIs(tree); ok { // the last rt land was interrupted, or the queue is held up
		return queued.ID, landTask(call, queued)
	}
	return s.landOutsideWork(tree, title, nil)
}

// queuedAsItIs returns the task that has the worktree's own work in the queue, unless that has changed since.
func (s *site) queuedAsItIs(tree *worktree.Tree) (task.Task, bool) {
	queued, _ := s.tasksIn(task.Queued, task.Checking) // on any failure, landing it afresh says what is wrong
	for _, t := range queued {
		if t.Landing.Outside == tree.Top {
			now, err := tree.Snapshot(s.Context)
			then, _ := s.repo.Git.TreeOf(s.Context, t.Commit)
			return t, err == nil && now.Tree == then
		}
	}
	return task.Task{}, false
}

func worktreeNamed(call *command.Call, name string) (*site, *worktree.Tree, error) {
	s, name, err := siteOf(call, name)
	if err != nil {
		return nil, nil, err
	}
	tree, err := s.repo.Tree(s.Context, name)
	return s, tree, err
}

func landTask(call *command.Call, t task.Task) error {
	if s, err := siteAt(call, t.Project); err == nil && t.Landing != nil {
		if here, err := siteAt(call, call.Caller.Cwd); err == nil && here.root == s.root {
			s = here
		}
		_, _ = s.readLanding() // the queue tries again what it had given up on; else it keeps what it was told
	}
	r, err := call.App.Score.Get(score.Key{Table: task.Table, ID: t.ID})
	if state := r.Body().Text("state"); r == nil || state == task.Queued || state == task.Checking || state == task.Done {
		return err
	}
	return call.App.Score.Rename(call.Actor, call.App.Score.PathOf(r), "tasks/done/"+t.ID+".json", false)
}

// landOutsideWork lands nothing but shown, unless that is nil.
func (s *site) landOutsideWork(tree *worktree.Tree, title string, shown *worktree.Changes) (string, error) {
	land, err := s.readLanding()
	if err != nil {
		return "", err
	}
	work, err := s.App.Work.Gather(s.Context, s.repo, tree, cmp.Or(land.Branch, tree.From, landing.DefaultTarget))
	if err != nil {
		return "", err
	}
	if shown != nil {
		if err := checkShown(s.Context, *shown, work.Base, work.Work); err != nil {
			return "", err
		}
	}
	if size, err := s.repo.Git.Diffstat(s.Context, work.Base, work.Work); size.Files == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s has no work to land", tree.Name))
	}
	id := "land-" + tree.Name
	for n := 2; s.idIsUsed(id); n++ {
		id = fmt.Sprintf("land-%s-%d", tree.Name, n)
	}
	fields := score.Object{
		"id": id, "title": cmp.Or(title, work.Title, tree.Title, "Work of "+tree.Name), "commit": work.Work,
		// The user's own branch moves only if they ask.
		"landing": map[string]any{"base": work.Base, "review": s.Actor.Name != score.Human, "outside": map[string]any{
			"worktree": work.Worktree, "commit": work.Commit, "started_from": work.StartedFrom,
		}},
	}
	for _, session := range s.App.Agents.List() {
		if session.Worktree == tree.Top && (session.Live() || fields["owner"] == nil) {
			fields["owner"], fields["owner_id"] = session.Name, session.ShellID
		}
	}
	answer, err := s.ask("land-work", fields)
	if answer == nil && err == nil {
		err = errors.New("no rule answers the command land-work: see builtin:landing-commands in `rt rules list`")
	}
	return id, err
}

func (s *site) idIsUsed(id string) bool {
	_, isTask, _ := task.Get(s.App.Score, id)
	tip, _ := s.repo.Git.Resolve(s.Context, git.Heads+landing.BranchOf(id))
	return isTask || tip != ""
}

// Return sends a finished task back to its author, with notes.
func Return(call *command.Call, id, text string) error {
	answer, err := ask(call, "task-return", score.Object{"id": id, "text": text})
	if answer == nil && err == nil {
		return errors.New("no rule answers the command task-return: see builtin:landing-commands in `rt rules list`")
	}
	return err
}

// tasksIn returns the project's tasks that are in these states, and have work that has not landed.
func (s *site) tasksIn(states ...any) (tasks []task.Task, err error) {
	records, err := s.App.Score.Query(task.Table, score.Query{Where: score.Filter{"project": s.root, "state": states}})
	for _, r := range records {
		if t := task.Of(r.Data); t.Landing != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, err
}
