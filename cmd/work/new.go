package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/rescue"
)

// Solo is one agent, outside any team, that starts on a prompt.
type Solo struct {
	Prompt   string
	Name     string // if empty, it comes from the prompt
	Run      string // a command line, as in the team file
	Worktree bool
	From     string        // the revision that the worktree starts from, if not the usual one
	Place    mux.Placement `json:"-"`
}

// New starts the agent in the caller's directory, or at the same place in a new worktree.
func (s *Service) New(ctx context.Context, by Caller, solo Solo) (pane *mux.Pane, err error) {
	solo.Prompt = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(solo.Prompt, "\ufeff"), "\r\n", "\n"))
	if len(solo.Prompt) > MaxPrompt {
		return nil, errors.New(PromptTooLong)
	}
	if solo.Name != "" {
		if err := mux.CheckName(solo.Name); err != nil {
			return nil, err
		} else if session, known := s.Agents.Get(solo.Name); known && s.hasPane(session) {
			return nil, fmt.Errorf("a session has the name %s: choose another, or end it with `rt sh kill %[1]s`", solo.Name)
		}
	}
	spec := mux.Spec{Name: solo.Name, Dir: by.Cwd, Env: by.Env, Place: solo.Place, Lent: by.Actor.Name != score.Human}
	if spec.Argv, err = Argv(solo.Run); err != nil {
		return nil, err
	} else if len(spec.Argv) == 0 {
		return nil, errors.New("no agent CLI is installed: install one, or name a command with --run")
	}
	if solo.Worktree {
		pane, err = s.newInWorktree(ctx, by, solo, spec)
	} else {
		for n := 1; solo.Name == "" && solo.Prompt != "" && !s.nameIsFree(spec.Name); n++ {
			spec.Name = solo.numbered(n)
		}
		pane, err = s.Mux.Spawn(spec)
	}
	if err == nil && solo.Prompt != "" {
		err = s.SendPrompt(by.Actor, pane, solo.Prompt)
	}
	return pane, err
}

func (s *Service) newInWorktree(ctx context.Context, by Caller, solo Solo, spec mux.Spec) (*mux.Pane, error) {
	if project.At(s.Home, spec.Dir).Top == "" {
		return nil, fmt.Errorf("%s is in no git repository, so there can be no worktree: go to one, or add --no-worktree", spec.Dir)
	}
	c, err := s.openToStart(ctx, by, spec.Dir)
	if err != nil {
		return nil, err
	}
	if program := spec.Argv[0]; !strings.Contains(program, "/") && !s.CanRun(by, spec.Dir, program) { // before a setup that may take minutes
		return nil, fmt.Errorf("cannot find a program %q to run: install it, or give its path", program)
	}
	script, err := c.Project.worktreeSetup()
	if err != nil {
		return nil, err
	}
	setup, err := c.StartSetup(ctx, script, solo.From, by.tell)
	if err != nil {
		return nil, err
	}
	seen := c.seeToTarget(ctx, &setup, solo.From == "")
	title, _, _ := strings.Cut(solo.Prompt, "\n")
	var tree *worktree.Tree
	if solo.Name == "" {
		tree, err = c.makeNumbered(ctx, solo.numbered, term.Summary(title), setup)
	} else if tree, err = c.Repo.Make(ctx, solo.Name, term.Summary(title), setup); errors.Is(err, worktree.ErrTaken) {
		err = fmt.Errorf("%s has a worktree or a branch from before: see `rt diff %[1]s`, and land or discard it, or choose another name", solo.Name)
	}
	seen()
	if err != nil {
		return nil, err
	}
	spec.Name = tree.Name
	return c.spawnIn(ctx, tree, spec)
}

// SpawnInWorktree starts one pane outside any team, in a worktree of the project that spec.Dir
// is in. The worktree is named after the pane, and is used again if it is there.
func (s *Service) SpawnInWorktree(ctx context.Context, by Caller, spec mux.Spec, script string) (*mux.Pane, error) {
	c, err := s.openToStart(ctx, by, spec.Dir)
	if err != nil {
		return nil, err
	}
	setup, err := c.StartSetup(ctx, script, "", by.tell)
	if err != nil {
		return nil, err
	}
	seen := c.seeToTarget(ctx, &setup, true)
	var tree *worktree.Tree
	if spec.Name == "" {
		tree, err = c.makeNumbered(ctx, Solo{}.numbered, "", setup)
	} else if err = mux.CheckName(spec.Name); err == nil {
		tree, err = c.Repo.Ensure(ctx, spec.Name, setup)
	}
	seen()
	if err != nil {
		return nil, err
	}
	if !tree.New {
		by.tell(fmt.Sprintf("%s goes on from what is in %s; to start afresh, run `rt discard %[1]s`", tree.Name, tree.Shown()))
	}
	return c.spawnIn(ctx, tree, spec)
}

// makeNumbered makes a worktree with the first of the names that is free, counting from 1.
func (c *Checkout) makeNumbered(ctx context.Context, name func(n int) string, title string, setup worktree.Setup) (*worktree.Tree, error) {
	for n := 1; ; n++ {
		if !c.service.nameIsFree(name(n)) || worktree.CheckName(name(n)) != nil {
			continue
		}
		if tree, err := c.Repo.Make(ctx, name(n), title, setup); !errors.Is(err, worktree.ErrTaken) {
			return tree, err
		}
	}
}

// seeToTarget has the default target renewed while a worktree is filled, since its agent may take tasks. If that
// starts where work usually does, the caller also hears of a branch that is behind its remote's.
func (c *Checkout) seeToTarget(ctx context.Context, setup *worktree.Setup, usual bool) (wait func()) {
	var running sync.WaitGroup
	setup.Placed = func(from string) {
		running.Go(rescue.Func("looking at the target", func() {
			if settings, _ := c.Project.Settings(); usual && !settings.Upstream() {
				if behind := Behind(ctx, c.Repo.Git, cmp.Or(settings.Branch, from)); behind != "" {
					c.by.tell(behind)
				}
			}
			unlock, err := c.Project.Lock(ctx)
			if err == nil {
				defer unlock()
				_, err = c.Project.RenewDefaultTarget(ctx, c.Repo)
			}
			if err != nil {
				c.by.tell(err.Error())
			}
		}))
	}
	return running.Wait
}

// spawnIn starts a pane at the place in a worktree that stands for spec.Dir.
func (c *Checkout) spawnIn(ctx context.Context, tree *worktree.Tree, spec mux.Spec) (*mux.Pane, error) {
	s := c.service
	unlock, err := c.Project.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if user := s.PaneIn(tree.Top); user != nil && user.Info().State == mux.Running {
		return nil, fmt.Errorf("%s is working in %s: choose another name", user.Name(), tree.Top)
	}
	spec.Dir = tree.Top + strings.TrimPrefix(project.Resolve(s.Home, spec.Dir), c.Place.Top)
	spec.ExtraEnv = slices.Concat(tree.Env(), spec.ExtraEnv)
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		c.by.tell(fmt.Sprintf("%s is in no commit, so it starts in %s", strings.TrimPrefix(spec.Dir, tree.Top+"/"), tree.Dir))
		spec.Dir = tree.Dir
	}
	pane, err := s.Mux.Spawn(spec)
	if err != nil && tree.New {
		_, _ = tree.Remove(ctx) // it can hold nothing but what setup made
		_ = c.Repo.Sweep(ctx)
	}
	return pane, err
}
