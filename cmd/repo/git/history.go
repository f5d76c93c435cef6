package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A Range is the commits that lead to any of Tips and to none of Not. A name that is empty or leads nowhere does not count.
type Range struct {
	Tips, Not []string
	NoMerges  bool
	Paths     []string // if any, only the commits that change one
	Limit     int      // if not 0, only so many of the newest
}

// walk runs log or rev-list on a range, which may be longer than a command line.
func (r Repo) walk(ctx context.Context, commits Range, args ...string) (string, error) {
	var names strings.Builder
	tips := 0
	for i, name := range slices.Concat(commits.Tips, commits.Not) {
		if name == "" || strings.HasPrefix(name, "-") || strings.Contains(name, "\n") {
			continue
		}
		if i < len(commits.Tips) {
			tips++
		} else {
			names.WriteByte('^')
		}
		names.WriteString(name + "\n")
	}
	if tips == 0 {
		return "", nil
	}
	if commits.NoMerges {
		args = append(args, "--no-merges")
	}
	if commits.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(commits.Limit))
	}
	return r.do(ctx, command{Args: slices.Concat(args, []string{"--ignore-missing", "--stdin", "--"}, commits.Paths), Stdin: names.String()})
}

// Count returns how many commits a range has.
func (r Repo) Count(ctx context.Context, commits Range) (int, error) {
	out, err := r.walk(ctx, commits, "rev-list", "--count")
	if out == "" || err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Logged is a commit in a history.
type Logged struct {
	ID, Tree      string
	Parents       []string
	Author        string // as in: Name <address>
	When          string // the author's date, in seconds
	Subject, Body string // in UTF-8. They are someone else's text, and not fit for a terminal
}

// Log returns the commits of a range, each after its parents.
func (r Repo) Log(ctx context.Context, commits Range) (log []Logged, err error) {
	out, err := r.walk(ctx, commits, "rev-list", "--reverse", "--topo-order", "--no-commit-header", "--format=%H%x00%T%x00%P%x00%an <%ae>%x00%at%x00%s%x00%b%x00")
	for f := range slices.Chunk(strings.Split(out, "\x00"), 7) {
		if len(f) == 7 {
			log = append(log, Logged{strings.TrimSpace(f[0]), f[1], strings.Fields(f[2]), f[3], f[4], f[5], strings.TrimSpace(f[6])})
		}
	}
	return log, err
}

// AllCopied reports whether each commit up to tip is in target, itself or as a copy with the same changes.
func (r Repo) AllCopied(ctx context.Context, tip, target string) (bool, error) {
	n, err := r.run(ctx, "rev-list", "--count", "--cherry-pick", "--right-only", "--end-of-options", target+"..."+tip, "--")
	return n == "0", err
}

// A ReflogEntry is one move of a ref.
type ReflogEntry struct {
	Commit string // where to
	Reason string // as in "commit (amend): Fix it"
}

// Reflog returns the moves of HEAD or of a ref with a full name, the newest first.
func (r Repo) Reflog(ctx context.Context, ref string) (moves []ReflogEntry, err error) {
	if ref == "refs/stash" && !r.Has("reftable") && !stampOf(r.CommonDir+"/logs/"+ref).exists() { // each save asks, and there is seldom one
		return nil, nil
	}
	out, err := r.run(ctx, "log", "--walk-reflogs", "--format=%H %gs", "--ignore-missing", "--end-of-options", ref, "--")
	for line := range strings.Lines(out) {
		commit, reason, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		moves = append(moves, ReflogEntry{commit, reason})
	}
	return moves, err
}
