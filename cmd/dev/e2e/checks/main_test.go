// Package checks tests clean and confined checks, and holds, through the rt binary.
package checks

import (
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A shop is a repository in the user's home, with one agent, w, whose edits the test makes.
type shop struct{ *rig.Rig }

// newShop commits what the script makes, with these settings under land:, and starts the agent.
func newShop(user *rig.Rig, land, script string) shop {
	user.T.Helper()
	need.Programs(user.T, "git")
	in := *user
	in.Dir = filepath.Join(user.Dir, "shop")
	user.Sh("mkdir -p shop/.ragtime; cd shop; git init -q -b main\ncat >.ragtime/team.yaml <<'END'\nland: {branch: main, " + land + "}\nEND\n" +
		script + "\ngit add -A; git commit -qm start; rt trust; rt sh new --name w --worktree -- cat")
	return shop{&in}
}

// land has the agent run a script, and the human land the result.
func (s shop) land(edit string, flags ...string) rig.Result {
	s.T.Helper()
	s.Sh("cd ../shop.worktrees/w\n" + edit)
	return s.Try(append([]string{"land", "w"}, flags...)...)
}

func (s shop) lands(edit string, flags ...string) {
	s.T.Helper()
	if got := s.land(edit, flags...); got.Code != 0 {
		s.T.Fatalf("%s did not land: %+v\n%s", edit, got, s.logs())
	}
}

// stops requires that the work does not land, and that the human is told these texts or finds them in the check's log.
func (s shop) stops(edit string, texts ...string) {
	s.T.Helper()
	tip := s.Sh("git rev-parse main")
	got := s.land(edit)
	if got.Code == 0 || s.Sh("git rev-parse main") != tip {
		s.T.Fatalf("%s landed: %+v\n%s", edit, got, s.logs())
	}
	contains(s.T, got.Stdout+got.Stderr+s.logs(), texts...)
}

func (s shop) logs() string { return s.TrySh(`cat "$RAGTIME_HOME"/jobs/*/output.log`).Stdout }

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}
