package report

import (
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/term"
)

// Standing is how the local target branch stands to its remote's, as git last fetched that.
type Standing struct {
	Branch   string `json:"branch,omitempty"`
	Upstream string `json:"upstream,omitempty"` // such as origin/main
	Ahead    int    `json:"ahead"`
	Behind   int    `json:"behind"`
	// Unknown says why there is no Upstream, and Problem why nothing can land.
	Unknown string `json:"unknown,omitempty"`
	Problem string `json:"problem,omitempty"`
}

const noRemote = "the project has no remote"

func standingOf(ctx context.Context, p *work.Project) (s Standing) {
	settings, err := p.Refresh()
	if err != nil {
		s.Problem = err.Error()
	}
	if err := s.compare(ctx, p, settings); errors.Is(err, git.ErrNoRemote) {
		s.Unknown = noRemote
	} else if err != nil {
		s.Upstream, s.Unknown = "", err.Error()
	}
	return s
}

func (s *Standing) compare(ctx context.Context, p *work.Project, settings work.Settings) error {
	repo, err := p.Open(ctx)
	if err != nil {
		return err
	}
	current, err := repo.Git.Branch(ctx)
	if err != nil {
		return err
	}
	s.Branch = settings.TargetBranch(current)
	if tip, err := repo.Git.Resolve(ctx, git.Heads+work.DefaultTarget); err == nil && tip != "" && settings.Branch == "" {
		s.Branch = work.DefaultTarget // tasks land there
	}
	remote, err := repo.Git.Upstream(ctx, s.Branch, settings.Remote)
	if err != nil {
		return err
	}
	if tip, err := repo.Git.Resolve(ctx, remote.Tracking()); err != nil {
		return err
	} else if tip == "" {
		return fmt.Errorf("it has not been pushed to %s, or fetched from there", remote.Remote)
	}
	s.Upstream = remote.Remote + "/" + remote.Branch
	s.Ahead, s.Behind, err = repo.Git.Apart(ctx, git.Heads+s.Branch, remote.Tracking())
	return err
}

// String is a sentence.
func (s Standing) String() string {
	var how string
	switch {
	case s.Branch == "":
		return "There is no target branch: " + s.Unknown + "."
	case s.Unknown == noRemote:
		return "Work lands on " + s.Branch + ", and " + noRemote + "."
	case s.Upstream == "":
		return s.Branch + " cannot be compared with a remote, because " + s.Unknown + "."
	case s.Ahead > 0 && s.Behind > 0:
		how = fmt.Sprintf("%s ahead of %s and %d behind", term.Count(s.Ahead, "commit"), s.Upstream, s.Behind)
	case s.Ahead > 0:
		how = term.Count(s.Ahead, "commit") + " ahead of " + s.Upstream
	case s.Behind > 0:
		how = term.Count(s.Behind, "commit") + " behind " + s.Upstream
	default:
		how = "level with " + s.Upstream
	}
	return fmt.Sprintf("%s is %s, as last fetched.", s.Branch, how)
}
