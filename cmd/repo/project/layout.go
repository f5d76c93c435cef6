package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/home"
)

// CheckoutFile is a file of Ragtime's in a git directory, with the top of a checkout. In that of one
// of Ragtime's worktrees it names the user's. In a --separate-git-dir it names the main one.
const CheckoutFile = "ragtime-checkout"

// Link is where the home has a link to the git directory of Ragtime's worktree at top. An agent can
// rewrite the worktree's own .git file, but not this.
func Link(h home.Home, top string) string {
	return h.Path("worktrees", "links", fmt.Sprintf("%.12x", sha256.Sum256([]byte(top))))
}

// linked returns the git directory of Ragtime's worktree at top, or "" if there is none.
func (d disk) linked(top string) string {
	gitDir, err := os.Readlink(Link(home.Home(d.home), top))
	if err != nil || from(gitDir, d.line(gitDir+"/gitdir")) != top+"/.git" {
		return ""
	}
	return gitDir
}

// WorktreeAt returns the top and the git directory of the home's worktree that dir is in, or "" twice.
func WorktreeAt(h home.Home, dir string) (top, gitDir string) {
	d := diskOf(h)
	for top := range d.upwards(dir) {
		if gitDir := d.linked(top); gitDir != "" {
			return top, gitDir
		}
	}
	return "", ""
}

// gitDir returns the git directory of the checkout whose top is dir, or "".
func (d disk) gitDir(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	if target, ok := strings.CutPrefix(d.line(dotGit), "gitdir: "); ok {
		dotGit = from(dir, target)
	}
	if d.line(dotGit+"/HEAD") == "" {
		return ""
	}
	return d.resolve(dotGit)
}

func (d disk) place(top, gitDir, prefix string) Place {
	common, main := gitDir, top
	if link := d.line(gitDir + "/commondir"); link != "" {
		common = cmp.Or(d.resolve(from(gitDir, link)), gitDir)
		main = d.mainCheckout(common)
	} else if gitDir != top+"/.git" && d.mainCheckout(gitDir) == gitDir && d.core(gitDir, "bare") != "true" {
		// Git keeps no way back from a --separate-git-dir, and linked worktrees need one.
		_ = writeAnew(filepath.Join(gitDir, CheckoutFile), top) // else they are a project apart
	}
	p := Place{Root: main + prefix, Top: top, Prefix: prefix, Checkout: top}
	if made := d.line(filepath.Join(gitDir, CheckoutFile)); made != "" && gitDir != common {
		p.Checkout, p.Worktree = made, top
		if d.gitDir(made) == "" { // since removed or renamed
			p.Checkout = main
		}
	}
	return p
}

// mainCheckout returns the top of the checkout that owns a repository's git directory, or for a bare one that directory.
func (d disk) mainCheckout(common string) string {
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	for _, top := range []string{
		d.core(common, "worktree"), // a submodule
		"..",                       // .bare, with a .git file beside it
		d.line(filepath.Join(common, CheckoutFile)),
	} {
		if top := d.resolve(from(common, top)); top != "" && d.gitDir(top) == common {
			return top
		}
	}
	return common
}

// core returns one of the settings that git itself writes into a repository's config.
func (d disk) core(gitDir, key string) string {
	text := d.line(gitDir+"/config") + "\n" + d.line(gitDir+"/config.worktree")
	if found := regexp.MustCompile(`(?m)^\s*` + key + ` = "?(.*?)"?\s*$`).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// from resolves a path that was written in dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// checkouts yields dir and each directory above it, with its git directory if it is the top of a
// checkout. In one of Ragtime's worktrees, no .git counts.
func (d disk) checkouts(dir string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		dirs := slices.Collect(d.upwards(dir))
		ours := slices.IndexFunc(dirs, func(dir string) bool { return d.linked(dir) != "" })
		for i, dir := range dirs {
			var gitDir string
			if i == ours {
				gitDir = d.linked(dir)
			} else if i > ours {
				gitDir = d.gitDir(dir)
			}
			if !yield(dir, gitDir) {
				return
			}
		}
	}
}

// InCheckout reports whether dir is in any git checkout.
func InCheckout(h home.Home, dir string) bool {
	for _, gitDir := range diskOf(h).checkouts(dir) {
		if gitDir != "" {
			return true
		}
	}
	return false
}
