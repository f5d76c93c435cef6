package work

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/cmd/work/task/backlog"
	"ragtime/score"
	"ragtime/score/store"
)

// projectBlobs starts the name of the blob that keeps a project. The rest is its id.
const projectBlobs = "project/"

// Project owns what one project has in a server: its settings, the human's variables, and its lock.
type Project struct {
	ID string // it stays the same when the project's folder moves

	service *Service
	turn    chan struct{} // full while a command changes the team or the worktrees
	env     atomic.Pointer[[]string]

	changing sync.Mutex // held by change
	state    atomic.Pointer[projectState]
	stored   string // the state as its blob has it
}

// projectState is what is kept of a project across restarts. Once it is in a Project, it is not changed.
type projectState struct {
	Root    string
	Folder  string     `json:",omitempty"` // the project's in the checkout that the human last used
	Trusted fileState  // of its own team file
	Named   *namedFile `json:",omitempty"`
	// HasTrusted says that some version of its own team file has been trusted.
	HasTrusted bool `json:",omitempty"`
}

// Project returns the project with that root. It touches no disk, so it may be called within a transaction.
func (s *Service) Project(root string) *Project {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.projects[root] == nil {
		s.addProject(strings.ToLower(rand.Text()[:10]), projectState{Root: root})
	}
	return s.projects[root]
}

func (s *Service) addProject(id string, state projectState) *Project {
	p := &Project{ID: id, service: s, turn: make(chan struct{}, 1)}
	p.state.Store(&state)
	p.recallEnv()
	s.projects[state.Root] = p
	return p
}

func (s *Service) loadProjects() error {
	blobs, err := s.Score.Blobs(projectBlobs)
	for name, data := range blobs {
		var state projectState
		if err := json.Unmarshal(data, &state); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		s.addProject(strings.TrimPrefix(name, projectBlobs), state).stored = string(data)
	}
	return err
}

// Locate puts the project that dir is in to use. Its files are those of the checkout that the human was last in.
func (s *Service) Locate(by score.Actor, dir string) project.Place {
	place := project.At(s.Home, dir)
	if files := place.Files(s.Home); files != "" && by.Name == score.Human {
		s.Rules.UseFrom(place.Root, files)
	}
	s.Rules.Use(place.Root)
	return place
}

// ProjectAt is Locate for a command that needs a project.
func (s *Service) ProjectAt(by score.Actor, dir string) (*Project, project.Place, error) {
	place := s.Locate(by, dir)
	if place.Root == "" {
		return nil, place, fmt.Errorf("%s is in no project: go to a git repository, or to a folder with %s/ in it", dir, project.Folder)
	}
	return s.Project(place.Root), place, nil
}

// Root is the project's folder in its main checkout. Tasks and sessions name it by that.
func (p *Project) Root() string { return p.state.Load().Root }

// Folder is the project's folder in the checkout that the human last used, if that is still there.
func (p *Project) Folder() string {
	state := p.state.Load()
	if state.Folder == "" || project.Of(p.service.Home, state.Folder) != state.Root {
		return state.Root
	} else if _, err := os.Stat(state.Folder); err != nil {
		return state.Root
	}
	return state.Folder
}

// Open opens the project's repository for one job, with the human's variables.
func (p *Project) Open(ctx context.Context) (*worktree.Project, error) {
	return worktree.Open(ctx, p.service.Home, p.Folder(), slices.Concat(p.service.Env, p.Env()))
}

// Lock waits for other commands to finish with the project's team and worktrees.
func (p *Project) Lock(ctx context.Context) (unlock func(), err error) {
	select {
	case p.turn <- struct{}{}:
		return func() { <-p.turn }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// change edits the state, and stores it. The rules are told if it has changed, or if always is set.
func (p *Project) change(always bool, edit func(*projectState)) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	state := *p.state.Load()
	edit(&state)
	data, _ := json.Marshal(state) // plain fields cannot fail
	if string(data) == p.stored && !always {
		return nil
	}
	p.state.Store(&state)
	if _, err := p.Ask("land-settings", state.forRules(p.ID)); err != nil || string(data) == p.stored {
		return err
	}
	if err := p.service.Score.SetBlob(projectBlobs+p.ID, data); err != nil {
		return err
	}
	p.stored = string(data)
	return nil
}

// Ask puts a command about the project to the rules, and returns their answer or nil. It is Ragtime's
// own, and so no change of the caller's for `rt undo` to take back.
func (p *Project) Ask(name string, args score.Object) (any, error) {
	response, err := p.service.Rules.Fire(task.Command(task.Ragtime, p.Root(), name, args))
	return response.Value, err
}

// Unlanded returns the project's tasks that are in these states, and have work that has not landed.
func (p *Project) Unlanded(states ...any) (tasks []task.Task, err error) {
	records, err := p.service.Score.Query(task.Table, score.Query{Where: score.Filter{"project": p.Root(), "state": states}})
	for _, r := range records {
		if t := task.Of(r.Data); t.Landing != nil {
			tasks = append(tasks, t)
		}
	}
	return tasks, err
}

// Move gives the project at root the id, settings, trust and tasks that it had under a former one, and counts the tasks.
func (s *Service) Move(by score.Actor, former, root string) (moved int, err error) {
	if err := errors.Join(s.Rules.Move(former, root), backlog.Moved(s.Score, former, root)); err != nil {
		return 0, err
	}
	s.mu.Lock()
	p, newer := s.projects[former], s.projects[root]
	if p != nil {
		s.projects[root] = p
		delete(s.projects, former)
	}
	s.mu.Unlock()
	if p != nil && newer != nil { // it has been used at its new place, as another
		err = s.Score.SetBlob(projectBlobs+newer.ID, nil)
	}
	// The settings come first, or a task in the queue would go on without them.
	p = s.Project(root)
	err = errors.Join(err, p.change(true, func(state *projectState) {
		if state.Root != root {
			state.Root, state.Folder = root, ""
		}
		p.read(state, s.Rules.Inspect(root))
	}))
	if err != nil {
		return 0, err
	}
	tasks, err := s.Score.Query(task.Table, score.Query{Where: score.Filter{"project": former}})
	for _, r := range tasks {
		fields := maps.Clone(r.Data)
		fields["project"] = root
		body, failed := store.Encode(fields)
		if failed == nil {
			failed = s.Score.WriteFile(by, s.Score.PathOf(r), body)
		}
		if err = errors.Join(err, failed); failed == nil {
			moved++
		}
	}
	return moved, err
}
