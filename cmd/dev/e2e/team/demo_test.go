package team

import (
	"os"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// demoRig has a temporary folder of its own, and checks at the end that the demo left nothing anywhere.
func demoRig(t *testing.T) *rig.Rig {
	t.Parallel()
	need.Programs(t, "git")
	r := rig.New(t)
	r.Env = append(r.Env, "TMPDIR="+r.Dir)
	t.Cleanup(func() {
		equal(t, "left behind", r.Sh("ls -A"), "")
		if _, err := os.Stat(r.Home); err == nil {
			t.Error("the demo touched the user's home")
		}
	})
	return r
}

func TestTheDemoLandsItsWorkWhateverTheUsersGit(t *testing.T) {
	r := demoRig(t)
	user := t.TempDir()
	r.Write(user+"/.gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n[merge]\ndefault = union\n")
	r.Write(user+"/git/ignore", "*.html\n")
	r.Env = append(r.Env, "HOME="+user, "XDG_CONFIG_HOME="+user, "GIT_CONFIG_GLOBAL="+user+"/.gitconfig", "GIT_DIR="+r.Dir+"/other")
	story := r.Run("demo")
	for _, part := range []string{"search GOES BACK to worker-", "conflict in menu.html", "its work on checkout is saved", "landed 9 of 9 tasks", " Add a search box\n"} {
		contains(t, story, part)
	}
}

func TestTheDemoRunsWithoutFUSE(t *testing.T) {
	r := demoRig(t)
	contains(t, r.Sh(r.WithoutFUSE("rt demo")), "landed 9 of 9 tasks")
}

func TestTheDemoCanBeLeftAtAnyTime(t *testing.T) {
	for name, keys := range map[string][]string{"ctrl-c": {"C-c"}, "detach": {"C-b", "d"}} {
		t.Run(name, func(t *testing.T) {
			screen := demoRig(t).Terminal(80, 24, `rt demo; echo "exit $?"; cat`)
			screen.Wait(`The workers are scripts`)
			screen.Keys(keys...)
			screen.Wait(`(?s)stopped early.*exit 0`)
		})
	}
}
