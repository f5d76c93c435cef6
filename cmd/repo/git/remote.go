package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RemoteBranch is a branch on a remote.
type RemoteBranch struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
}

func (b RemoteBranch) String() string { return b.Remote + "/" + b.Branch }

// Tracking is the full name of the ref that says where the branch was when it was last fetched or pushed.
func (b RemoteBranch) Tracking() string { return "refs/remotes/" + b.String() }

// Upstream returns the remote's branch that a local one stands for. If remote is "", it is the one that
// the branch follows, else origin, else the only one. The local branch need not exist.
func (r Repo) Upstream(ctx context.Context, branch, remote string) (RemoteBranch, error) {
	config, err := r.remoteConfig(ctx)
	if err != nil {
		return RemoteBranch{}, err
	}
	followed := config["branch."+branch+".remote"]
	if followed == "." { // another local branch
		followed = ""
	}
	remote, err = r.chooseRemote(config, cmp.Or(remote, followed))
	if there, ok := strings.CutPrefix(config["branch."+branch+".merge"], Heads); ok && remote == followed {
		branch = there
	}
	return RemoteBranch{remote, branch}, err
}

// PushRemote returns where a new branch that starts from this one is pushed: git's push remote, else origin, else the only one.
func (r Repo) PushRemote(ctx context.Context, branch string) (string, error) {
	config, err := r.remoteConfig(ctx)
	if err != nil {
		return "", err
	}
	remote, err := r.chooseRemote(config, cmp.Or(config["branch."+branch+".pushremote"], config["remote.pushdefault"]))
	if followed := config["branch."+branch+".remote"]; remote == "" && followed != "" && followed != "." {
		return r.chooseRemote(config, followed)
	}
	return remote, err
}

// RemoteURLs returns where git fetches a remote from and where it pushes it to, after insteadOf.
func (r Repo) RemoteURLs(ctx context.Context, remote string) (fetch, push string, err error) {
	if fetch, err = r.run(ctx, "remote", "get-url", "--", remote); err == nil {
		push, err = r.run(ctx, "remote", "get-url", "--push", "--", remote)
	}
	return fetch, push, err
}

func (r Repo) remoteConfig(ctx context.Context) (map[string]string, error) {
	out, err := r.run(ctx, "config", "-z", "--get-regexp", `^(remote\.(.*\.url|pushdefault)|branch\..*\.(remote|pushremote|merge))$`)
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	config := map[string]string{}
	for _, entry := range Fields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		config[key] = value
	}
	return config, nil
}

// ErrNoRemote means that a repository has no remote at all.
var ErrNoRemote = errors.New("has no remote: add one with `git remote add`")

func (r Repo) chooseRemote(config map[string]string, wanted string) (string, error) {
	var remotes []string
	for key := range config {
		if name, ok := strings.CutSuffix(key, ".url"); ok {
			remotes = append(remotes, strings.TrimPrefix(name, "remote."))
		}
	}
	slices.Sort(remotes)
	switch name := cmp.Or(wanted, "origin"); {
	case len(remotes) == 0:
		return "", fmt.Errorf("%s %w", r.Dir, ErrNoRemote)
	case slices.Contains(remotes, name):
		return name, nil
	case wanted != "":
		return wanted, fmt.Errorf("%s has no remote %s, only %s", r.Dir, wanted, strings.Join(remotes, ", "))
	case len(remotes) > 1:
		return "", fmt.Errorf("%s has the remotes %s, and nothing says which is meant", r.Dir, strings.Join(remotes, ", "))
	}
	return remotes[0], nil
}

// Fetch returns the commit that a remote's branch is at now, or "" if there is no such branch. Of the user's refs it
// moves only the one that tracks it. A silent network holds it until ctx ends, as it does Push, so set a deadline.
func (r Repo) Fetch(ctx context.Context, b RemoteBranch) (string, error) {
	return r.fetch(ctx, b.Remote, b)
}

// FetchPushed is Fetch from where the remote is pushed to, which may be a fork.
func (r Repo) FetchPushed(ctx context.Context, b RemoteBranch) (string, error) {
	fetch, push, err := r.RemoteURLs(ctx, b.Remote)
	if err != nil {
		return "", err
	} else if fetch == push { // by name, its own settings hold
		push = b.Remote
	}
	return r.fetch(ctx, push, b)
}

// FetchCommit gets a commit that may be on none of a remote's branches, unless it is here already.
func (r Repo) FetchCommit(ctx context.Context, remote, commit string) error {
	if known, err := r.Resolve(ctx, commit); known != "" || err != nil {
		return err
	}
	_, err := r.reach(ctx, "", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap=", "--end-of-options", remote, commit)
	return err
}

func (r Repo) fetch(ctx context.Context, from string, b RemoteBranch) (string, error) {
	r.asUser = false // git's words are read below, so they must be English
	for tries := 1; ; tries++ {
		_, err := r.reach(ctx, "", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap=",
			"--end-of-options", from, "+"+Heads+b.Branch+":"+b.Tracking())
		switch {
		case err == nil:
			return r.Resolve(ctx, b.Tracking())
		case strings.Contains(err.Error(), "couldn't find remote ref"):
			return "", nil
		case tries == 3 || !strings.Contains(err.Error(), b.Tracking()): // else another fetch wrote that ref meanwhile
			return "", err
		}
	}
}

// RefusedError is a push that the remote heard and turned down, as it does for a protected branch.
type RefusedError struct {
	Words string // the remote's own
}

func (e *RefusedError) Error() string { return "the remote refused the push: " + e.Words }

// Push moves a remote's branch forward from one commit to another. If from is "" the branch must be new, and if to
// is "" it is deleted. A branch that is anywhere but at from or to is left alone, with ErrMoved. After any other error
// than that or a RefusedError, only a Fetch can tell whether it moved. The user's hooks run only if r is AsUser.
func (r Repo) Push(ctx context.Context, b RemoteBranch, from, to string) error {
	if from != "" && to != "" {
		if forward, err := r.IsAncestor(ctx, from, to); !forward {
			return cmp.Or(err, fmt.Errorf("pushing %.12s would drop commits from %s", to, b))
		}
	}
	if to != "" && !r.asUser {
		if err := r.uploadLFS(ctx, b, from, to); err != nil {
			return err
		}
	}
	// Since to descends from from, the lease forces nothing. It is stricter than a plain push, which
	// would put back the commits that someone has just taken off the branch.
	out, err := r.reach(ctx, "", "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+Heads+b.Branch+":"+from, "--end-of-options", b.Remote, to+":"+Heads+b.Branch)
	failure, failed := errors.AsType[*Error](err)
	if !failed {
		return err
	}
	if strings.Contains(out, "\t[rejected]") {
		return ErrMoved
	}
	_, reason, refused := strings.Cut(out, "\t[remote rejected] ")
	if !refused {
		return err
	}
	var words []string
	for line := range strings.Lines(failure.Stderr) {
		if said, ok := strings.CutPrefix(line, "remote:"); ok {
			words = append(words, strings.Fields(said)...)
		}
	}
	reason, _, _ = strings.Cut(reason, "\n")
	return &RefusedError{strings.Join(append(words, reason), " ")}
}

// uploadLFS does the work of the hook that Git LFS installs, if the commit uses LFS.
func (r Repo) uploadLFS(ctx context.Context, b RemoteBranch, from, to string) error {
	_, err := r.do(ctx, command{
		Args: []string{"grep", "--quiet", "--text", "-e", "^[^#]*filter=lfs", to, "--", ":(glob)**/.gitattributes"},
		Env:  []string{"GIT_LITERAL_PATHSPECS=0"},
	})
	if Exited(err, 1) || r.setting("filter.lfs.clean")+r.setting("filter.lfs.process") == "" { // without its filter, none was stored here
		return nil
	} else if err != nil {
		return err
	}
	_, url, err := r.RemoteURLs(ctx, b.Remote)
	if err == nil {
		update := fmt.Sprintln(to, to, Heads+b.Branch, cmp.Or(from, strings.Repeat("0", len(to))))
		_, err = r.reach(ctx, update, "lfs", "pre-push", "--", b.Remote, url)
	}
	return err
}

// reach runs a command that talks to a remote, in the user's own ways. Nothing can ask for a password, even in a window.
func (r Repo) reach(ctx context.Context, stdin string, args ...string) (string, error) {
	env := slices.DeleteFunc(slices.Clone(r.callerEnv), func(entry string) bool {
		ways := []string{"GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL="}
		return !slices.ContainsFunc(ways, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	env = append(env, "GIT_ASKPASS=", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	return r.do(ctx, command{Args: args, Stdin: stdin, Env: env})
}

// FastForward brings a local branch, if there is one, up to a commit of its remote's. The error says why it stays where it is.
func (r Repo) FastForward(ctx context.Context, branch, to string) error {
	own, err := r.Resolve(ctx, Heads+branch)
	if own == "" {
		return err
	}
	if behind, err := r.IsAncestor(ctx, own, to); !behind {
		return cmp.Or(err, errors.New("it has commits of its own"))
	}
	return r.Advance(ctx, branch, own, to)
}

// Apart counts the commits that each of two revisions has and the other lacks.
func (r Repo) Apart(ctx context.Context, one, other string) (ahead, behind int, err error) {
	out, err := r.run(ctx, "rev-list", "--left-right", "--count", "--end-of-options", one+"..."+other, "--")
	if err == nil {
		_, err = fmt.Sscan(out, &ahead, &behind)
	}
	return ahead, behind, err
}
