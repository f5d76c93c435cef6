package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/term"
)

// Pushed is a worktree's branch on a remote.
type Pushed struct {
	Branch   string
	Remote   string
	Onto     string   // the remote's name for the branch that it started from, or "" if it has none
	Subjects []string // of its commits, oldest first
}

// Push commits what is uncommitted, and pushes the branch as the user would from their checkout, with their hooks. It never forces.
func (t *Tree) Push(ctx context.Context) (p Pushed, err error) {
	users := t.project.Git
	if p.Branch, err = t.Git.Branch(ctx); p.Branch == "" || exists(filepath.Join(t.Git.GitDir, "MERGE_HEAD")) {
		return p, cmp.Or(err, fmt.Errorf("%s is on no branch, or in the middle of a merge or rebase: have that finished first", t.Shown()))
	}
	if !strings.HasPrefix(p.Branch, branchPrefix) { // an agent that went to main must not have that pushed
		p.Branch = t.Branch
	}
	if p.Remote, p.Onto, err = t.destination(ctx); err != nil {
		return p, err
	}
	s, err := t.Snapshot(ctx)
	if err != nil {
		return p, err
	} else if len(s.Stranded) > 0 {
		return p, fmt.Errorf("no commit can carry %s, so nothing is pushed", term.Some(s.Stranded, 1))
	}
	tip := s.Head
	if s.Dirty {
		if tip, err = t.commit(ctx, s); err != nil {
			return p, err
		}
	}
	subjects, err := users.Run(ctx, "log", "--reverse", "--no-merges", "--format=%s%x00", t.baseOf(ctx, tip)+".."+tip, "--")
	if p.Subjects = git.Fields(strings.ReplaceAll(subjects, "\n", "")); len(p.Subjects) == 0 {
		return p, cmp.Or(err, fmt.Errorf("%s has changed nothing", t.Name))
	}
	_, err = users.AsUser().Run(ctx, "push", "--quiet", "--no-follow-tags", "--end-of-options", p.Remote, tip+":"+git.Heads+p.Branch)
	return p, err
}

// commit puts a snapshot on the branch that is checked out, and leaves the files as they are.
func (t *Tree) commit(ctx context.Context, s git.Snapshot) (string, error) {
	message := cmp.Or(t.Title, "Add the work of "+t.Name)
	id, err := t.project.Git.Commit(ctx, git.Commit{Tree: s.Tree, Parents: []string{s.Head}, Message: message, Sign: true})
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	if _, err := t.Git.Run(ctx, "update-ref", "-m", "commit: "+message, "HEAD", id, s.Head); err != nil {
		return "", err
	}
	_, err = t.Git.Run(ctx, "reset", "--quiet")
	return id, err
}

// destination returns the remote that git would push the starting branch to, and that branch's name upstream.
func (t *Tree) destination(ctx context.Context) (remote, onto string, err error) {
	users := t.project.Git
	if t.From != "" {
		out, _ := users.Run(ctx, "for-each-ref", "--format=%(push:remotename) %(upstream:remoteref)", git.Heads+t.From) // it may be gone
		remote, onto, _ = strings.Cut(out, " ")
	}
	if remote == "." {
		remote, onto = "", ""
	}
	out, err := users.Run(ctx, "remote")
	remotes := strings.Fields(out)
	if len(remotes) == 0 {
		return "", "", cmp.Or(err, fmt.Errorf("%s has no remote to push to: add one with `git remote add`", users.Dir))
	}
	if len(remotes) > 1 {
		remotes[0] = "origin"
	}
	remote = cmp.Or(remote, remotes[0])
	if known, _ := users.Resolve(ctx, "refs/remotes/"+remote+"/"+t.From); onto == "" && known != "" {
		onto = t.From
	}
	return remote, strings.TrimPrefix(onto, git.Heads), nil
}

// GitHubName names the branch as GitHub does. With several remotes one may be a fork, and then the owner goes in front.
func (t *Tree) GitHubName(ctx context.Context, p Pushed) string {
	remotes, _ := t.project.Git.Run(ctx, "remote")
	url, _ := t.project.Git.Run(ctx, "config", "remote."+p.Remote+".url")
	parts := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' })
	if remotes == p.Remote || len(parts) < 3 {
		return p.Branch
	}
	return parts[len(parts)-2] + ":" + p.Branch
}
