package work

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/rules"
	"ragtime/score"
)

// This file decides which settings count: those of the team file as the human last trusted it, or of a file that they ran.

// TeamFile is where a project has its team file.
const TeamFile = project.Folder + "/team.yaml"

// FileSettings are what a team file says about work.
type FileSettings struct {
	Settings Settings
	HasLand  bool   `json:",omitempty"`
	Setup    string `json:",omitempty"` // for a worktree outside the team
}

// A TeamFileReader reads them, and leaves it open whether the team could start.
type TeamFileReader func(path string, data []byte) (FileSettings, error)

// fileState is what a project's own team file says.
type fileState struct {
	FileSettings
	Problem      string `json:",omitempty"` // why nothing may land
	SetupProblem string `json:",omitempty"` // why no worktree can be set up
	Stale        bool   `json:",omitempty"` // the file has changed since it was trusted
	Digest       string `json:",omitempty"` // of the project's files, as they were read
}

// namedFile is one that the human ran with `rt up FILE`. Its settings count in place of the project's own.
type namedFile struct {
	Path     string
	Settings Settings
	// Down says that its team has been stopped. The settings then last only for the work that it left.
	Down bool `json:",omitempty"`
}

func (state *projectState) settings() (Settings, error) {
	switch {
	case state.Named != nil:
		return state.Named.Settings, nil
	case state.Trusted.Problem != "":
		return Settings{}, errors.New(state.Trusted.Problem)
	}
	return state.Trusted.Settings, nil
}

func (state *projectState) forRules(id string) score.Object {
	settings, problem := state.settings()
	fields := settings.forRules()
	fields["id"], fields["folder"] = id, cmp.Or(state.Folder, state.Root)
	if problem != nil {
		fields["problem"] = problem.Error()
	}
	return fields
}

// Settings returns those that count, as they were last read. With an error, nothing may land.
// It touches no disk, so it may be called within a transaction.
func (p *Project) Settings() (Settings, error) { return p.state.Load().settings() }

// Named returns the file that the settings are from, unless it is the project's own.
func (p *Project) Named() string {
	if named := p.state.Load().Named; named != nil {
		return named.Path
	}
	return ""
}

// Stale reports whether the settings are from a version of the team file that has been changed since it was trusted.
func (p *Project) Stale() bool {
	state := p.state.Load()
	return state.Named == nil && state.Trusted.HasLand && state.Trusted.Stale
}

// Refresh reads the disk, and then is Settings. It must not be called within a transaction.
func (p *Project) Refresh() (Settings, error) { return p.refresh(false, func(*projectState) {}) }

// Attend is Refresh for a command that starts or lands work. The human's brings their variables and their
// checkout, and any has the queue try again what it had given up on.
func (p *Project) Attend(by Caller) (Settings, error) {
	place := project.At(p.service.Home, by.Cwd)
	own := by.IsHuman() && place.Root == p.Root()
	if own {
		if err := p.UseEnv(by.Env); err != nil {
			return Settings{}, err
		}
	}
	return p.refresh(true, func(state *projectState) {
		if own {
			state.Folder = place.Dir()
		}
	})
}

// UseFile makes the settings of a file that the human has run count. With no path, the project's own do again.
func (p *Project) UseFile(path string, settings Settings) error {
	return p.change(false, func(state *projectState) {
		if state.Named = nil; path != "" {
			state.Named = &namedFile{Path: path, Settings: settings}
		}
	})
}

// UseFolder says which of the user's checkouts the project's is, and reads the settings.
func (p *Project) UseFolder(folder string) error {
	return p.change(false, func(state *projectState) {
		state.Folder = folder
		p.read(state, p.service.Rules.Inspect(state.Root))
	})
}

// TeamStopped lets the settings of a file that the human ran end with the work that its team has left.
func (p *Project) TeamStopped() error {
	return p.change(false, func(state *projectState) {
		if state.Named != nil {
			state.Named = &namedFile{Path: state.Named.Path, Settings: state.Named.Settings, Down: true}
			p.read(state, p.service.Rules.Inspect(state.Root))
		}
	})
}

func (p *Project) refresh(always bool, edit func(*projectState)) (Settings, error) {
	err := p.change(always, func(state *projectState) {
		edit(state)
		p.read(state, p.service.Rules.Inspect(state.Root))
	})
	if err != nil {
		return Settings{}, err
	}
	return p.Settings()
}

// read brings the state in line with the project's files.
func (p *Project) read(state *projectState, files rules.Project) {
	was := state.Trusted
	if digest := fmt.Sprint(files.Digest, files.Changed, len(files.TrustedContent), files.Misnamed); digest != was.Digest {
		state.Trusted = p.service.readTeamFile(files)
		state.Trusted.Digest = digest
	}
	_, state.HasTrusted = files.TrustedContent[TeamFile]
	if state.Named != nil && p.namedHasEnded(state, was) {
		state.Named = nil
	}
}

// CheckTarget returns an error if no team file has been trusted, and the target's tip has one that may say how work lands.
// The user's checkout lacks that if it is sparse, behind, or on another branch.
func (p *Project) CheckTarget(ctx context.Context, repo git.Repo, name, tip string) error {
	if state := p.state.Load(); state.Named != nil || state.HasTrusted {
		return nil
	}
	file := path.Join(p.Prefix(), TeamFile)
	if has, err := repo.HasPath(ctx, tip, file); !has {
		return err
	}
	var data bytes.Buffer
	if err := repo.ReadFile(ctx, &data, tip, file); err != nil { // as in a partial clone that cannot reach its remote
		return fmt.Errorf("cannot read the %s of %s, which may say how work lands: %w", file, name, err)
	}
	if settings, mistake := p.service.ReadTeamFile(file, data.Bytes()); !settings.HasLand && mistake == nil {
		return nil
	}
	return fmt.Errorf("%s has a %s that says how work lands, and your checkout lacks it: pull, switch to that branch or run `git sparse-checkout add %s`, and then run `rt trust`",
		name, file, path.Dir(file))
}

// namedHasEnded reports whether the file that the human ran has nothing left to govern. was is their own file as it was last read.
func (p *Project) namedHasEnded(state *projectState, was fileState) bool {
	own := state.Trusted
	if own.HasLand && was.Digest != "" && !reflect.DeepEqual(was.Settings, own.Settings) { // they have trusted other settings since
		return !slices.ContainsFunc(p.service.sessions(), func(s agent.Session) bool { return s.Project == state.Root && s.TakesTasks() })
	}
	states := []any{task.Queued, task.Checking, task.Proposed}
	if !own.HasLand { // else the rest waits for them, and can go by their own
		states = append(states, task.Active, task.Review)
	}
	left, err := p.Unlanded(states...)
	return state.Named.Down && err == nil && len(left) == 0
}

// readTeamFile takes the trusted version, so that no edit can turn the check off. Settings that
// have never been trusted do not count, but nor does anything land without them.
func (s *Service) readTeamFile(files rules.Project) (f fileState) {
	path := filepath.Join(files.Dir, TeamFile)
	var err error
	if trusted, ok := files.TrustedContent[TeamFile]; ok {
		f.FileSettings, err = s.ReadTeamFile(path, trusted)
	}
	forLanding, forSetup := err, err
	f.Stale = slices.Contains(files.Changed, TeamFile)
	if data, exists := files.Content[TeamFile]; exists && f.Stale {
		now, mistake := s.ReadTeamFile(path, data)
		if data == nil {
			mistake = fmt.Errorf("%s cannot be read", path)
		}
		untrusted := func(matters bool, why string) error {
			if mistake != nil || !matters {
				return mistake // mending it would only ask for trust again
			}
			return fmt.Errorf("%s %s, so it %w: read the files in %s first", path, why, rules.ErrUntrusted, filepath.Dir(path))
		}
		if forSetup = untrusted(now.Setup != "", "starts programs"); now.Setup == "" {
			f.Setup = ""
		}
		if err != nil || !f.HasLand {
			forLanding = untrusted(now.HasLand || err != nil, "says how work lands")
		}
	}
	if forLanding = errors.Join(forLanding, files.Misnamed); forLanding != nil {
		f.Problem = forLanding.Error()
	}
	if forSetup != nil {
		f.SetupProblem = forSetup.Error()
	}
	return f
}

// worktreeSetup returns the team file's setup for a worktree outside the team, as it was last read.
func (p *Project) worktreeSetup() (string, error) {
	file := p.state.Load().Trusted
	if file.SetupProblem != "" {
		return "", errors.New(file.SetupProblem)
	}
	return file.Setup, nil
}

// FollowTrust brings up to date the settings of each project that is in use. It must not be called within a transaction.
func (s *Service) FollowTrust() (err error) {
	for _, files := range s.Rules.Projects() {
		s.mu.Lock()
		p := s.projects[files.Root]
		s.mu.Unlock()
		if p == nil && len(files.Files) > 0 {
			p = s.Project(files.Root)
		}
		if p != nil {
			err = errors.Join(err, p.change(false, func(state *projectState) {
				for _, latest := range s.Rules.Projects() { // a Refresh may have come between
					if latest.Root == state.Root {
						p.read(state, latest)
					}
				}
			}))
		}
	}
	return err
}
