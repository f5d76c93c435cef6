package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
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

// seat is a member and its place on the server.
type seat struct {
	Member
	session string
	pane    *mux.Pane // the one that it has or had, if any
	dir     string
	env     []string // what its worktree adds
	err     error
}

func (s *seat) running() bool { return s.pane != nil && s.pane.Info().State == mux.Running }

// resumable reports whether its pane is still in a window, with a conversation to go on with.
func (s *seat) resumable() bool {
	if s.pane == nil {
		return false
	}
	info := s.pane.Info()
	if info.State == mux.Ended && info.Exit.Signal == "" && info.Ended.Sub(info.Started) < failedStart {
		return false // as when the conversation is gone, and resuming it would fail each time
	}
	return !info.Closed && len(info.Resume) > 0 && info.Dir == s.dir && slices.Equal(info.Command, s.Argv)
}

func (s *seat) settings(dispatch bool) agent.Team {
	team := agent.Team{Member: s.Name, Dispatch: dispatch, BudgetUSD: s.BudgetUSD}
	if s.Worktree {
		team.Worktree = s.dir
	}
	return team
}

// Up starts the members of a team that are not running, and gives the others
// their settings anew. One that cannot start does not hold up the rest. It
// returns the first member's pane, if that runs.
func Up(call *command.Call, named string) (*mux.Pane, error) {
	s, file, err := load(call, named)
	if err != nil {
		return nil, err
	}
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()

	if err := s.prepareLanding(file); err != nil {
		return nil, err
	}
	seats := s.seat(file.Members)
	s.prepare(seats)
	var failures []error
	names := []any{}
	for _, seat := range seats {
		names = append(names, seat.session)
	}
	if _, err := s.ask("team-start", score.Object{"sessions": names}); err != nil {
		failures = append(failures, err)
	}
	for _, seat := range seats {
		if seat.err == nil {
			seat.err = s.start(seat)
		}
		if seat.err != nil {
			failures = append(failures, fmt.Errorf("%s did not start: %s", seat.session, term.SafeText(seat.err.Error())))
		}
	}
	for _, session := range s.sessions() {
		if session.Live() && !slices.ContainsFunc(seats, func(seat *seat) bool { return seat.session == session.Name }) {
			s.say("%s is not in the file, and still runs: end it with `rt sh kill %[1]s`", session.Name)
		}
	}
	s.mentionMoved()
	if _, err := s.ask("team-changed", nil); err != nil {
		failures = append(failures, err)
	}
	if len(seats) == 0 || !seats[0].running() {
		return nil, errors.Join(failures...)
	}
	return seats[0].pane, errors.Join(failures...)
}

// seat finds each member's session, or a name for it.
func (s *site) seat(members []Member) []*seat {
	known, taken := s.sessions(), map[string]bool{}
	for _, m := range members {
		taken[m.Name] = true
	}
	seats := make([]*seat, len(members))
	for i, m := range members {
		name := m.Name
		if at := slices.IndexFunc(known, func(old agent.Session) bool { return old.Team.Member == m.Name && inUse(s.App, old) }); at >= 0 {
			name = known[at].Name
		}
		for n := 1; s.othersUse(name) || name != m.Name && taken[name]; n++ {
			name = prefixed(project.Name(s.root), n, m.Name)
		}
		taken[name] = true
		seats[i] = &seat{Member: m, session: name, pane: s.App.Mux.Pane(name), dir: s.place.Dir()}
		// To take it for the member would let `rt down` end a pane that `rt up` did not start.
		if other, _ := s.App.Agents.Get(name); seats[i].running() && other.Team.Member == "" {
			seats[i].pane = nil
			seats[i].err = fmt.Errorf("a pane outside the team has that name: choose another, or end it with `rt sh kill %s`", name)
		}
	}
	return seats
}

// inUse reports whether a session runs, can come back, or has mail that waits for its name.
func inUse(a *app.App, session agent.Session) bool {
	pane := a.Mux.Pane(session.ShellID)
	return session.Live() || session.Unread > 0 || pane != nil && !pane.Info().Closed
}

func (s *site) othersUse(name string) bool {
	session, ok := s.App.Agents.Get(name)
	return ok && (session.Project != s.root || session.Outside) && inUse(s.App, session)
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
func (s *site) prepare(seats []*seat) {
	var making errgroup.Group
	making.SetLimit(parallelSetups)
	for _, seat := range seats {
		if seat.running() {
			seat.dir = seat.pane.Info().Dir
			seat.Worktree = seat.Worktree && project.At(s.Home, seat.dir).Worktree != ""
		} else if seat.Worktree && seat.err == nil {
			making.Go(func() error {
				seat.err = rescue.Call("making a worktree", func() error { return s.giveWorktree(seat) })
				return nil
			})
		}
	}
	_ = making.Wait() // each seat has its own error
}

func (s *site) giveWorktree(seat *seat) error {
	tree, err := s.repo.Ensure(s.Context, seat.Name, s.setup(seat.Setup, func(text string) { s.say("%s: %s", seat.session, text) }))
	if err != nil {
		return err
	}
	seat.dir, seat.env = tree.Dir, tree.Env()
	if tree.Revived {
		s.say("%s: goes on from the unmerged work on branch %s; to start afresh, run `rt discard %s`", seat.session, tree.Branch, tree.Name)
	} else if !seat.resumable() && !tree.New {
		tree.CatchUp(s.Context)
	}
	return nil
}

func (s *site) start(seat *seat) (err error) {
	agents := s.App.Agents
	switch {
	case s.Context.Err() != nil:
		return s.Context.Err()
	case seat.running():
		agents.SetTeam(seat.session, seat.settings(seat.Dispatch))
		s.say("%s is running already", seat.session)
		return nil
	}
	// Dispatch comes on last, so that no task overtakes the first prompt.
	agents.SetTeam(seat.session, seat.settings(false))
	done := "started"
	if seat.resumable() {
		done = "resumed"
		seat.pane, err = s.App.Mux.Restart(seat.pane, s.Caller.Env)
	} else {
		seat.pane, err = s.App.Mux.Spawn(mux.Spec{
			Name: seat.session, Argv: seat.Argv, Dir: seat.dir, Env: s.Caller.Env, ExtraEnv: seat.env,
			Place: mux.Placement{Group: project.Name(s.root)},
		})
		if err == nil && strings.TrimSpace(seat.Prompt) != "" {
			err = sendPrompt(s.Call, seat.pane, seat.Prompt)
		}
	}
	if err != nil {
		if !seat.running() {
			agents.SetTeam(seat.session, agent.Team{})
		}
		return err
	}
	if session, _ := agents.Get(seat.session); session.Live() {
		agents.SetTeam(seat.session, seat.settings(seat.Dispatch))
	}
	if branch := project.Branch(s.Home, seat.dir); seat.Worktree && branch != "" { // between tasks it is on none
		done += " on branch " + branch
	}
	if seat.Dispatch && agents.Harnesses().ByCommand(seat.Argv) == nil {
		done += "; dispatch waits for an agent to start in it, and a script takes work with `rt task next --wait`"
	}
	s.say("%s %s", seat.session, done)
	return nil
}

// sendPrompt makes the first prompt a message, which waits until the agent can take it whole.
func sendPrompt(call *command.Call, pane *mux.Pane, prompt string) error {
	path := "messages/" + pane.Name() + "/inbox/first-prompt.json"
	body, _ := json.Marshal(map[string]string{"text": prompt}) // strings cannot fail
	from := call.Actor
	if _, err := call.App.Score.Stat(path); err == nil { // an earlier start never read it
		_ = call.App.Score.Remove(from, path) // or has just now
	}
	if err := call.App.Score.WriteFile(from, path, body); err != nil && pane.Info().State == mux.Running {
		return fmt.Errorf("it runs, but without its prompt or any task: %w", err)
	}
	return nil
}

// ask puts a command about the team to the rules. It is not the caller's own change, for `rt undo` to take back.
func (s *site) ask(name string, args score.Object) (any, error) {
	return fire(s.Call, task.Command(task.Ragtime, s.root, name, args))
}
