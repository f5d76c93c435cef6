package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// These operations are for Ragtime's own worktrees. Only Advance changes the user's checkout.

// Detached is the reason that the reflog gives for a Detach.
const Detached = "reset: ragtime"

// Detach puts HEAD at a commit, on no branch. It changes no file.
func (r Repo) Detach(ctx context.Context, commit string) error {
	return r.UpdateRefs(ctx, Detached, RefUpdate{Ref: "HEAD", To: commit, detach: true})
}

// DetachAt is SetBranch and then Detach. Git refuses both in one transaction, if HEAD is on that branch.
func (w *RefWriter) DetachAt(branch, commit string) error {
	if err := w.Update(RefUpdate{Ref: Heads + branch, To: commit}); err != nil {
		return err
	}
	return w.Update(RefUpdate{Ref: "HEAD", To: commit, detach: true})
}

// Attached is the reason that the reflog gives for an Attach.
const Attached = "checkout: ragtime"

// Attach puts HEAD on a branch. It changes no file.
func (r Repo) Attach(ctx context.Context, branch string) error {
	_, err := r.run(ctx, "symbolic-ref", "-m", Attached, "HEAD", Heads+branch)
	return err
}

// SwitchFiles takes the index and the files from one commit's to another's. If an edit is in the way, it changes nothing.
func (r Repo) SwitchFiles(ctx context.Context, from, to string) error {
	if err := r.refresh(ctx); err != nil {
		return err
	}
	_, err := r.run(ctx, "read-tree", "-m", "-u", "--end-of-options", from, to)
	return err
}

// refresh has the index note which files were only touched.
func (r Repo) refresh(ctx context.Context) error {
	_, err := r.run(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	if Exited(err, 1) { // some were edited
		return nil
	}
	return err
}

// ResetFiles makes the index and the files a commit's, whatever edits they have. Files that neither knows stay, and so does HEAD.
func (r Repo) ResetFiles(ctx context.Context, commit string) error {
	_, err := r.run(ctx, "read-tree", "--reset", "-u", "--end-of-options", commit)
	return err
}

// ResetIndex makes the index a commit's. It changes no file or ref.
func (r Repo) ResetIndex(ctx context.Context, commit string) error {
	_, err := r.run(ctx, "read-tree", "--reset", "--end-of-options", commit)
	return err
}

// CheckOutBranch puts a branch at a commit and checks it out. If an edit or an ignored file is in the way, it changes nothing.
func (r Repo) CheckOutBranch(ctx context.Context, branch, commit string) error {
	_, err := r.run(ctx, "checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, commit, "--")
	return err
}

// ForceSwitch checks a branch out, and drops whatever edits are in the way.
func (r Repo) ForceSwitch(ctx context.Context, branch string) error {
	_, err := r.run(ctx, "switch", "--quiet", "--discard-changes", "--no-guess", "--end-of-options", branch)
	return err
}

// Staged returns the paths at which the index differs from a commit.
func (r Repo) Staged(ctx context.Context, commit string) ([]string, error) {
	out, err := r.run(ctx, "diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=dirty", "--end-of-options", commit, "--")
	return Fields(out), err
}

// Ignored lists the files and whole folders that git ignores. A folder ends in /.
func (r Repo) Ignored(ctx context.Context) (paths []string, err error) {
	out, err := r.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
	for _, entry := range Fields(out) {
		if path, ok := strings.CutPrefix(entry, "!! "); ok {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// IgnoredAmong lists the ignored files that match the patterns in a file like .gitignore. A nested repository ends in /.
func (r Repo) IgnoredAmong(ctx context.Context, patternFile string) (paths []string, err error) {
	listed, err := r.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patternFile)
	if listed == "" || err != nil {
		return nil, err
	}
	// This command takes no literal paths, but ./ keeps a leading colon from meaning anything.
	out, err := r.do(ctx, command{
		Args: []string{"check-ignore", "-z", "--stdin", "--no-index"}, Env: []string{"GIT_LITERAL_PATHSPECS=0"},
		Stdin: "./" + strings.Join(Fields(listed), "\x00./") + "\x00",
	})
	if err != nil && !Exited(err, 1) {
		return nil, err
	}
	for _, path := range Fields(out) {
		paths = append(paths, strings.TrimPrefix(path, "./"))
	}
	return paths, nil
}

// AddWorktree makes a linked worktree at a commit, with no files yet. It is on a new branch or, if that is "", on none.
func (r Repo) AddWorktree(ctx context.Context, top, newBranch, commit string) (Repo, error) {
	on := []string{"--detach"}
	if newBranch != "" {
		on = []string{"-b", newBranch}
	}
	args := append(append([]string{"worktree", "add", "--quiet", "--no-checkout"}, on...), "--", top, commit)
	if _, err := r.do(ctx, command{Args: args, Config: []string{"core.logAllRefUpdates=true"}}); err != nil {
		return Repo{}, err
	}
	w := r.At(top, Pointed(top))
	if w.Has("reftable") {
		return w, nil
	}
	// With core.logAllRefUpdates off, git still adds to a log that is there. Some versions start none.
	if err := os.MkdirAll(filepath.Join(w.GitDir, "logs"), 0o777); err != nil || w.Has("logs/HEAD") {
		return w, err
	}
	return w, os.WriteFile(filepath.Join(w.GitDir, "logs", "HEAD"), nil, 0o666)
}
