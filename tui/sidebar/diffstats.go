package sidebar

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/team"
	"ragtime/mux/agent"
	"ragtime/tui/view"
)

const (
	// In mid-turn an agent rests between two measurements for leastRest, or restFactor times what the last one took.
	leastRest  = 5 * time.Second
	restFactor = 20
	patience   = time.Minute
)

// diffstats knows how much each agent has changed. It runs git in the background, for one agent at
// a time, and only after that agent has done something, so it costs nothing while they are idle.
type diffstats struct {
	host    view.Host
	measure func(agent.Session) git.Diffstat
	known   map[string]measured // by shell id
	wanted  []worker
	busy    bool
}

type worker struct {
	agent.Session
	now moment
}

// moment changes whenever an agent's work may have.
type moment struct {
	since  time.Time
	detail string
	task   string // the one that is checked out in its worktree
	done   int    // how many tasks were: one of them may have landed its work
}

type measured struct {
	git.Diffstat
	at         moment
	restsUntil time.Time
}

// measureAgents brings the diffstats of the agents on show up to date.
func (s *Sidebar) measureAgents() {
	d := &s.diffstats
	d.wanted = nil
	for _, session := range s.shownAgents() {
		now := moment{since: session.Since, detail: session.Detail, task: s.tasks.TaskIn(session.Worktree).ID}
		if session.Team.Member == "" {
			now.done = s.progress.Done
		}
		if session.Project != "" {
			d.wanted = append(d.wanted, worker{session, now})
		}
	}
	maps.DeleteFunc(d.known, func(id string, _ measured) bool {
		return !slices.ContainsFunc(d.wanted, func(w worker) bool { return w.ShellID == id })
	})
	d.next()
}

func (d *diffstats) next() {
	i := slices.IndexFunc(d.wanted, func(w worker) bool {
		last, known := d.known[w.ShellID]
		resting := w.State == agent.Working && last.at.task == w.now.task && time.Now().Before(last.restsUntil)
		return !known || last.at != w.now && !resting
	})
	if d.busy || i < 0 {
		return
	}
	s, at := d.wanted[i].Session, d.wanted[i].now
	d.busy = true
	d.host.Background(func() func() {
		start := time.Now()
		result := measured{Diffstat: d.measure(s), at: at}
		result.restsUntil = time.Now().Add(max(leastRest, restFactor*time.Since(start)))
		return func() {
			d.known[s.ShellID], d.busy = result, false
			d.next()
		}
	})
}

// measure gives nothing where git cannot tell: rt diff says why.
func measure(a *app.App, s agent.Session) (d git.Diffstat) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.Worktree == "" {
		if p, err := worktree.Open(ctx, a.Home, s.Cwd, os.Environ()); err == nil {
			d, _ = p.Git.Uncommitted(ctx)
		}
		return d
	}
	if s.Team.Member != "" && s.Task == "" && project.Branch(a.Home, s.Worktree) == "" {
		return d // between two tasks, the files are as the last one left them, and are that task's
	}
	if work, err := team.ChangesOf(ctx, a, command.Caller{Cwd: s.Cwd, Env: os.Environ()}, s.ShellID); err == nil {
		d, _ = work.Repo.Diffstat(ctx, work.Base, work.Tree)
	}
	return d
}
