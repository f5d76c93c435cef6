// Package pulls tests landing by pull request, with the real gh and a fake GitHub.
package pulls

import (
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/work/task"
)

// Shop is a user's clone of a repository whose main is protected. Its Dir is the clone.
type Shop struct {
	*rig.Rig
	GitHub *fakegithub.Server
}

// Clone makes one in a folder under the user's home, which may have files already.
func Clone(user *rig.Rig, folder string) Shop {
	t := user.T
	need.Programs(t, "gh", "git")
	dir, err := os.MkdirTemp("/tmp", "gh")
	rig.Check(t, err)
	github, err := fakegithub.Start(dir)
	rig.Check(t, err)
	t.Cleanup(func() {
		user.Try("stop") // before GitHub goes
		github.Close()
		os.RemoveAll(dir)
	})
	github.Set(func(s *fakegithub.Settings) { s.Quota = fakegithub.Roomy })
	user.Env = github.Env(user.Env)
	in := *user
	in.Dir = filepath.Join(user.Dir, folder)
	in.Write("README", "A shop\n")
	in.Sh("git init -q -b main; git add README; git commit -qm Start; git remote add origin " + fakegithub.URL + "; git push -qu origin main")
	rig.Check(t, github.Protect())
	return Shop{&in, github}
}

// Record is a task as `rt task show --json` prints it.
type Record struct {
	State, Owner, Landed, Delay, Failure string
	Attempts                             int
	Returned                             task.Returned
	PR                                   task.PR
}

// Task reads one.
func (s Shop) Task(id string) Record { return rig.JSON[Record](s.Rig, "task", "show", id, "--json") }

// Until waits for a condition, and shows how things stand if it never holds.
func (s Shop) Until(what string, holds func() bool) {
	s.T.Helper()
	held := false
	defer func() {
		if !held {
			s.T.Log(s.TrySh(`rt task list --json; rt needs; rt fs cat errors; for name in $(rt fs ls agents); do rt sh capture "$name"; done`).Stdout)
		}
	}()
	rig.Eventually(s.T, what, holds)
	held = true
}

// Has requires each part to be in a text.
func (s Shop) Has(text string, parts ...string) {
	s.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.T.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// Equal ends the test unless two values are.
func Equal[T comparable](s Shop, what string, got, want T) {
	s.T.Helper()
	if got != want {
		s.T.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}
