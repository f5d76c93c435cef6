// Package starter works out a first team file for a project.
package starter

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
)

// Team is what a first team file says.
type Team struct {
	Commands
	Branch     string
	Remote     string // that the branch could be pushed to, or ""
	Via        work.Via
	Unconfined bool
	Run        string // the agents' command line
}

// For looks at the project in the folder prefix of a repository, which is "" or such as "/api".
func For(ctx context.Context, repo git.Repo, prefix string) (t Team, err error) {
	if t.Branch, err = mainBranch(ctx, repo); err != nil {
		return t, err
	}
	if upstream, err := repo.Upstream(ctx, t.Branch, ""); err == nil { // else it has none, or several
		t.Remote = upstream.Remote
	}
	t.Via = work.ViaLocal
	t.Commands, err = CommandsFor(func(name string) (string, bool) {
		var text strings.Builder
		path := strings.TrimPrefix(prefix+"/"+name, "/")
		if repo.ReadFile(ctx, &text, "HEAD", path) == nil {
			return text.String(), true
		}
		isFolder, _ := repo.HasPath(ctx, "HEAD", path)
		return "", isFolder
	})
	return t, err
}

// mainBranch is the one that is checked out, unless that is a feature's and there is one of a usual name.
func mainBranch(ctx context.Context, repo git.Repo) (string, error) {
	current, err := repo.Branch(ctx)
	if err != nil {
		return "", err
	}
	candidates := []string{"main", "master", "trunk", "develop"}
	if slices.Contains(candidates, current) {
		candidates = nil
	}
	for _, branch := range append(candidates, current) {
		if tip, err := repo.Resolve(ctx, git.Heads+branch); tip != "" || err != nil {
			return branch, err
		}
	}
	return "", errors.New("there is no branch for work to land on: make a first commit, or check out a branch")
}

// String is the file's text.
func (t Team) String() string {
	var file strings.Builder
	plain := regexp.MustCompile(`^[a-zA-Z]([\w ./&=-]*[\w./])?$`)
	line := func(key, value, comment string) {
		if !plain.MatchString(value) || strings.EqualFold(value, "null") {
			value = strconv.Quote(value) // YAML has all of Go's escapes
		}
		fmt.Fprintf(&file, "%-34s  # %s\n", key+": "+value, comment)
	}
	file.WriteString("land:\n")
	line("  branch", t.Branch, "finished work lands here")
	if t.Setup != nil {
		line("  setup", strings.Join(t.Setup, " && "), "installs, in each new worktree")
	}
	if t.Check != nil {
		line("  check", strings.Join(t.Check, " && "), "must pass before work lands")
	} else {
		file.WriteString("  # check: ./test.sh                # no committed tests were found, so work lands unchecked\n")
	}
	line("  via", string(t.Via), "local, push, or pr for pull requests")
	if t.Unconfined {
		fmt.Fprintf(&file, "%-34s  # the check can do all that you can\n", "  confine: false")
	}
	file.WriteString("agents:\n  - name: worker\n    count: 2\n")
	line("    run", t.Run, "starts the agent")
	fmt.Fprintf(&file, "%-34s  # each works apart from your files\n", "    worktree: true")
	fmt.Fprintf(&file, "%-34s  # an idle one gets the next task\n", "    dispatch: true")
	return file.String()
}
