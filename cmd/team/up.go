package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/rescue"
)

const (
	parallelSetups = 4
	// failedStart is how soon an agent must exit to count as never having started.
	failedStart = 10 * time.Second
)

// worker is a member, with its session and its directory.
type worker struct {
	Member
	session string
	pane    *mux.Pane // the one that it has or had, if any
	dir     string
	env     []string // what its worktree adds
	err     error
}

func (m *worker) running() bool { return m.pane != nil && m.pane.Info().State == mux.Running }

// resumable reports whether its pane is still in a window, with a conversation to go on with.
func (m *worker) resumable() bool {
	if m.pane == nil {
		return false
	}
	info := m.pane.Info()
	if info.State == mux.Ended && info.Exit.Signal == "" && info.Ended.Sub(info.Started) < failedStart {
		return false // as when the conversation is gone, and resuming it would fail each time
	}
	return !info.Closed && len(info.Resume) > 0 && info.Dir == m.dir && slices.Equal(info.Command, m.Argv)
}

func (m *worker) settings(dispatch bool) agent.Team {
	team := agent.Team{Member: m.Name, Dispatch: dispatch, BudgetUSD: m.BudgetUSD}
	if m.Worktree {
		team.Worktree = m.dir
	}
	return team
}

// Up starts the members of a team that are not running, and gives the others
// their settings anew. One that cannot start does not hold up the rest. It
// returns the first member's pane, if that runs.
func Up(ctx context.Context, a *app.App, by work.Caller, named string) (*mux.Pane, Report, error) {
	t, file, err := load(ctx, a, by, named)
	if err != nil {
		return nil, nil, err
	}
	first, err := t.up(file)
	return first, t.report, err
}

func (t *team) up(file File) (*mux.Pane, error) {
	unlock, err := t.project.Lock(t.ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	if err := t.prepareLanding(file); err != nil {
		return nil, err
	}
	workers := t.findSessions(file.Members)
	t.prepare(workers)
	var failures []error
	names := []any{}
	for _, w := range workers {
		names = append(names, w.session)
	}
	if _, err := t.project.Ask("team-start", score.Object{"sessions": names}); err != nil {
		failures = append(failures, err)
	}
	for _, w := range workers {
		if w.err == nil {
			w.err = t.start(w)
		}
		if w.err != nil {
			failures = append(failures, fmt.Errorf("%s did not start: %s", w.session, term.SafeText(w.err.Error())))
		}
	}
	for _, session := range t.sessions() {
		if session.Live() && !slices.ContainsFunc(workers, func(w *worker) bool { return w.session == session.Name }) {
			t.note("%s is not in the file, and still runs: end it with `rt sh kill %[1]s`", session.Name)
		}
	}
	t.mentionMoved()
	if _, err := t.project.Ask("team-changed", nil); err != nil {
		failures = append(failures, err)
	}
	if len(workers) == 0 || !workers[0].running() {
		return nil, errors.Join(failures...)
	}
	return workers[0].pane, errors.Join(failures...)
}

// findSessions finds each member's session, or a name for it.
func (t *team) findSessions(members []Member) []*worker {
	known, taken := t.sessions(), map[string]bool{}
	for _, m := range members {
		taken[m.Name] = true
	}
	workers := make([]*worker, len(members))
	for i, m := range members {
		name := m.Name
		if at := slices.IndexFunc(known, func(old agent.Session) bool { return old.Team.Member == m.Name && t.Work.InUse(old) }); at >= 0 {
			name = known[at].Name
		}
		for n := 1; t.othersUse(name) || name != m.Name && taken[name]; n++ {
			name = prefixed(project.Name(t.place.Root), n, m.Name)
		}
		taken[name] = true
		workers[i] = &worker{Member: m, session: name, pane: t.Mux.Pane(name), dir: t.place.Dir()}
		// To take it for the member would let `rt down` end a pane that `rt up` did not start.
		if other, _ := t.Agents.Get(name); workers[i].running() && other.Team.Member == "" {
			workers[i].pane = nil
			workers[i].err = fmt.Errorf("a pane outside the team has that name: choose another, or end it with `rt sh kill %s`", name)
		}
	}
	return workers
}

func (t *team) othersUse(name string) bool {
	session, ok := t.Agents.Get(name)
	return ok && (session.Project != t.place.Root || session.Outside) && t.Work.InUse(session)
}

// prefixed puts what a name may hold of the project's in front. Projects can share a name, so n counts the tries.
func prefixed(project string, n int, name string) string {
	words := strings.FieldsFunc(project, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	prefix := strings.Join(words, "-")
	prefix = strings.ToValidUTF8(prefix[:min(len(prefix), 24)], "")
	if n > 1 || prefix == "" {
		prefix += fmt.Sprint(n)
	}
	return prefix + "-" + name
}

// prepare makes the worktrees, several side by side.
func (t *team) prepare(workers []*worker) {
	var making errgroup.Group
	making.SetLimit(parallelSetups)
	for _, w := range workers {
		if w.running() {
			w.dir = w.pane.Info().Dir
			w.Worktree = w.Worktree && project.At(t.Home, w.dir).Worktree != ""
		} else if w.Worktree && w.err == nil {
			making.Go(func() error {
				w.err = rescue.Call("making a worktree", func() error { return t.giveWorktree(w) })
				return nil
			})
		}
	}
	_ = making.Wait() // each has its own error
}

func (t *team) giveWorktree(w *worker) error {
	c, err := t.checkout()
	if err != nil {
		return err
	}
	tree, err := c.Repo.Ensure(t.ctx, w.Name, c.Setup(w.Setup, func(text string) { t.by.Tell(w.session + ": " + text) }))
	if err != nil {
		return err
	}
	w.dir, w.env = tree.Dir, tree.Env()
	if tree.Revived {
		t.note("%s: goes on from the unmerged work on branch %s; to start afresh, run `rt discard %s`", w.session, tree.Branch, tree.Name)
	} else if !w.resumable() && !tree.New {
		tree.CatchUp(t.ctx)
	}
	return nil
}

func (t *team) start(w *worker) (err error) {
	agents := t.Agents
	switch {
	case t.ctx.Err() != nil:
		return t.ctx.Err()
	case w.running():
		agents.SetTeam(w.session, w.settings(w.Dispatch))
		t.note("%s is running already", w.session)
		return nil
	}
	// Dispatch comes on last, so that no task overtakes the first prompt.
	agents.SetTeam(w.session, w.settings(false))
	done := "started"
	if w.resumable() {
		done = "resumed"
		w.pane, err = t.Mux.Restart(w.pane, t.by.Env)
	} else {
		w.pane, err = t.Mux.Spawn(mux.Spec{
			Name: w.session, Argv: w.Argv, Dir: w.dir, Env: t.by.Env, ExtraEnv: w.env,
			Place: mux.Placement{Group: project.Name(t.place.Root)},
		})
		if err == nil && strings.TrimSpace(w.Prompt) != "" {
			err = t.Work.SendPrompt(t.by.Actor, w.pane, w.Prompt)
		}
	}
	if err != nil {
		if !w.running() {
			agents.SetTeam(w.session, agent.Team{})
		}
		return err
	}
	if session, _ := agents.Get(w.session); session.Live() {
		agents.SetTeam(w.session, w.settings(w.Dispatch))
	}
	if branch := project.Branch(t.Home, w.dir); w.Worktree && branch != "" { // between tasks it is on none
		done += " on branch " + branch
	}
	if w.Dispatch && agents.Harnesses().ByCommand(w.Argv) == nil {
		done += "; dispatch waits for an agent to start in it, and a script takes work with `rt task next --wait`"
	}
	t.note("%s %s", w.session, done)
	return nil
}
