// Package gittest makes repositories for tests, with a home of their own.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/repo/git"
)

// Place is a scratch folder, which is also the home. It has a repository, shop, with one commit on main.
type Place struct {
	T   testing.TB
	Dir string
	Env []string
}

// New makes a Place.
func New(t testing.TB) Place {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	// A commit in a newer git leaves maintenance running, which would race the test's next command and its clearing up.
	p := Place{t, dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false"}}
	if format := os.Getenv("GIT_DEFAULT_REF_FORMAT"); format != "" { // so the tests can be run with reftable
		p.Env = append(p.Env, "GIT_DEFAULT_REF_FORMAT="+format)
	}
	p.Sh(".", `printf '[user]\nname=Test\nemail=test@example.invalid\n[init]\ndefaultBranch=main\n[protocol "file"]\nallow=always\n' >.gitconfig
		git init -q shop; cd shop; echo one >file; git add .; git commit -qm one`)
	return p
}

// Sh runs a script in a folder of the place, and returns what it printed, trimmed. The script must succeed.
func (p Place) Sh(dir, script string) string {
	p.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(p.Dir, dir), p.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Open opens the checkout in a folder of the place.
func (p Place) Open(dir string) git.Repo {
	p.T.Helper()
	r, err := git.Open(p.T.Context(), filepath.Join(p.Dir, dir), p.Env)
	if err != nil {
		p.T.Fatal(err)
	}
	return r
}
