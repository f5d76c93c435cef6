package terminal

import (
	"strconv"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/term"
)

func TestTheTerminalIsRestoredOnEveryWayOut(t *testing.T) {
	signal := func(s syscall.Signal) func(*bare) {
		return func(b *bare) { b.rig.Sh("kill -" + strconv.Itoa(int(s)) + " $(cat client.pid)") }
	}
	for name, leave := range map[string]func(*bare){
		"detach":         func(b *bare) { b.send(prefix, "d") },
		"the last exit":  func(b *bare) { b.send("exit 0\r") },
		"stop":           func(b *bare) { b.rig.Run("stop") },
		"server killed":  func(b *bare) { b.rig.PowerCut() },
		"client SIGTERM": signal(syscall.SIGTERM),
		"client SIGHUP":  signal(syscall.SIGHUP),
		"client SIGKILL": signal(syscall.SIGKILL),
	} {
		t.Run(name, func(t *testing.T) {
			r := newUser(t, noSidebar)
			b := newBare(r, 80, 24)
			var before term.Modes
			b.with(func(e term.Emulator) { before = e.Modes() })
			b.run("sh", "-c", `echo before; stty -g >a; sh -c 'echo $$ >client.pid; exec rt'; stty -g >b; : >left; exec tail -f /dev/null`)
			b.wait(`^\$`)
			b.send(`printf '\033[?1003h\033[5 q\033[?25l%s\n' set`, "\r")
			b.wait(`^set\n\$`)
			leave(b)
			rig.Eventually(t, "the modes being restored", func() (restored bool) {
				b.with(func(e term.Emulator) {
					restored = e.Modes() == before && e.Cursor().Visible && e.Cursor().Shape == 0
				})
				return restored
			})
			b.wait(`^before`)
			// After SIGKILL only the user's shell has the old line settings.
			if name != "client SIGKILL" {
				await(t, func() string { return r.TrySh("test -e left; cmp a b; echo same").Stdout }, "same\n")
			}
		})
	}
}

func TestClosingTheTerminalLeavesThePanesRunning(t *testing.T) {
	r := newUser(t, noSidebar)
	outer := r.Terminal(80, 24, "rt")
	outer.Wait(`^\$`)
	outer.Type("kept=$((6*7)); echo set\r")
	outer.Wait(`^set`)
	outer.Tmux("kill-server")
	b := attach(r, 80, 24)
	b.wait(`^set`)
	b.send("echo $kept\r")
	b.wait(`^42`)
}
