package house

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
)

// mayRunGit are package git, and the code that works only in repositories of its own making.
var mayRunGit = []string{"cmd/repo/git", "cmd/verbs/demo", "cmd/dev"}

// runsGit matches git as the first word of a program's arguments.
var runsGit = regexp.MustCompile(`(Command\(|CommandContext\([^,]+, |\[\]string\{|\b[a-z]*[rR]un\w*\((ctx, )?)"(\S*/)?git"`)

func TestOnlyPackageGitRunsGit(t *testing.T) {
	source := os.DirFS(need.Root())
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && (slices.Contains(mayRunGit, path) || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(source, path)
		if call := runsGit.Find(text); call != nil {
			t.Errorf("%s has %s: add an operation to cmd/repo/git, which has the rules that make git safe to run", path, call)
		}
		return err
	})
	if text, _ := fs.ReadFile(source, "cmd/repo/git/git.go"); err != nil || !runsGit.Match(text) {
		t.Fatalf("it does not even find the one place that runs git: %v", err)
	}
}
