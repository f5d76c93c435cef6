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

func TestTheDemoRunsToItsEndWithNoTerminal(t *testing.T) {
	contains(t, demoRig(t).Run("demo"), "Scripted workers finished 12 of 12 tasks. One died holding cart")
}

func TestTheDemoRunsWithoutFUSE(t *testing.T) {
	need.Programs(t, "unshare", "mount")
	if os.Getuid() != 0 {
		need.Missing(t, "root, to hide /dev/fuse")
	}
	contains(t, demoRig(t).Sh(`unshare -m sh -ec 'mount --bind /dev/null /dev/fuse; rt demo'`), "finished 12 of 12 tasks")
}

func TestTheDemoCanBeLeftAtAnyTime(t *testing.T) {
	for name, keys := range map[string][]string{"ctrl-c": {"C-c"}, "detach": {"C-b", "d"}} {
		t.Run(name, func(t *testing.T) {
			screen := demoRig(t).Terminal(80, 24, `rt demo; echo "exit $?"; cat`)
			screen.Wait(`The workers are scripted`)
			screen.Keys(keys...)
			screen.Wait(`(?s)stopped early.*exit 0`)
		})
	}
}
