package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Heads is what the full name of a branch starts with.
const Heads = "refs/heads/"

// Escape turns any text into one part of a ref's name. Plain names stay as they are, and no two texts give the same.
func Escape(text string) string {
	const longest = 200 // with .lock, it must fit a file's name
	var name strings.Builder
	for i, r := range text {
		plainDot := r == '.' && i > 0 && i < len(text)-1 && text[i-1] != '.' && text[i:] != ".lock"
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' && i > 0 || plainDot {
			name.WriteRune(r)
		} else if r == unicode.ReplacementChar || r > unicode.MaxASCII {
			name.WriteByte('+') // the sum below tells these apart
		} else {
			fmt.Fprintf(&name, "%%%02X", r)
		}
	}
	escaped := name.String()
	if escaped != "" && len(escaped) <= longest && !strings.Contains(escaped, "+") {
		return escaped
	}
	return fmt.Sprintf("%s+%.8x", strings.ToValidUTF8(escaped[:min(len(escaped), longest-20)], ""), sha256.Sum256([]byte(text)))
}

// CheckBranch says why a name that the user chose cannot be a branch's.
func (r Repo) CheckBranch(ctx context.Context, name string) error {
	if _, err := r.run(ctx, "check-ref-format", Heads+name); err != nil || name == "HEAD" || strings.HasPrefix(name, "-") {
		return fmt.Errorf("git cannot name a branch %q", name)
	}
	return nil
}

// CaseTwin returns another branch that this disk would take for the same, since only the case of its letters differs, or "".
func (r Repo) CaseTwin(ctx context.Context, branch string) (string, error) {
	if !r.isOn("core.ignorecase") {
		return "", nil
	}
	refs, err := r.listRefs(ctx, "--ignore-case", "--", Heads+branch)
	for _, ref := range refs {
		if twin := strings.TrimPrefix(ref.Name, Heads); twin != branch && strings.EqualFold(twin, branch) {
			return twin, nil
		}
	}
	return "", err
}

// Resolve returns the id of the commit that a revision names, or "" if there is none.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	if _, ok := r.known(revision); ok {
		return revision, nil
	}
	out, err := r.do(ctx, command{Args: []string{"cat-file", "--batch"}, Stdin: strings.ReplaceAll(revision, "\n", "\x01") + "^{commit}\n"})
	words := strings.Fields(out) // the id, its kind and size, and then the commit, which starts with its tree
	if err != nil || len(words) < 5 || !r.isID(words[0]) || words[1] != "commit" || words[3] != "tree" {
		return "", err
	}
	r.learn(words[0], knownCommit{tree: words[4]})
	return words[0], nil
}

// Branch returns the short name of the branch that is checked out, or "".
func (r Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if Exited(err, 1) {
		return "", nil
	}
	return strings.TrimPrefix(ref, Heads), err
}

// IsAncestor reports whether commit is in the history of tip.
func (r Repo) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, tip)
	if Exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Commit is a commit to make. It is the user's, or Ragtime's if git has no name for them.
type Commit struct {
	Tree    string
	Parents []string
	Message string
	// Sign follows commit.gpgsign. As with git, if the key cannot be used there is no commit.
	Sign bool
}

// Commit makes a commit and returns its id. It moves no ref.
func (r Repo) Commit(ctx context.Context, c Commit) (id string, err error) {
	defer func() { r.learn(id, knownCommit{c.Tree, c.Parents}) }()
	cmd := command{Args: []string{"commit-tree"}, Stdin: strings.ReplaceAll(strings.TrimRight(c.Message, "\n"), "\x00", "") + "\n"}
	for _, parent := range c.Parents {
		cmd.Args = append(cmd.Args, "-p", parent)
	}
	cmd.Args = append(cmd.Args, "--end-of-options", c.Tree)
	if !c.Sign || !r.isOn("commit.gpgsign") {
		return r.do(ctx, cmd)
	}
	// There is no terminal to ask on, but the key's agent may open a window, or wait for a touch.
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("no answer for a minute"))
	defer cancel()
	cmd.Args = slices.Insert(cmd.Args, 1, "-S")
	if id, err = r.do(ctx, cmd); err != nil {
		why := strings.Join(strings.Fields(err.Error()), " ")
		return "", fmt.Errorf("commit.gpgsign is on, but signing failed: unlock your key, and land again (%s)", why)
	}
	return id, nil
}

// Ref is a branch, and where it is checked out.
type Ref struct {
	Branch, Commit string
	Checkout       string // the top of a checkout, or ""
}

// Refs returns those of the branches that exist.
func (r Repo) Refs(ctx context.Context, branches ...string) (refs []Ref, err error) {
	args := []string{"for-each-ref", "--format=%(refname:lstrip=2)%00%(objectname)%00%(worktreepath)"}
	for _, branch := range branches {
		args = append(args, Heads+branch)
	}
	out, err := r.run(ctx, args...)
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, "\x00"); len(f) == 3 && slices.Contains(branches, f[0]) { // a pattern also takes in all below it
			refs = append(refs, Ref{f[0], f[1], f[2]})
		}
	}
	return refs, err
}

// Ref is Refs for one branch. If there is none, its Commit is "".
func (r Repo) Ref(ctx context.Context, branch string) (Ref, error) {
	refs, err := r.Refs(ctx, branch)
	return append(refs, Ref{Branch: branch})[0], err
}
