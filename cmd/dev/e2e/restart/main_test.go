// Package restart tests that panes, agents and callers outlive the server.
package restart

import (
	"regexp"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/home"
	"ragtime/term/proc"
)

func TestMain(m *testing.M) { rig.Main(m, sessions.StandInPackage) }

func newRig(t *testing.T) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.New(t)
}

func restart(r *rig.Rig) { r.Run("restart") }

// eachWay runs a test with a planned restart, and with a crash.
func eachWay(t *testing.T, test func(t *testing.T, r *rig.Rig, replace func())) {
	t.Parallel()
	for name, replace := range map[string]func(*rig.Rig){"restart": restart, "crash": (*rig.Rig).Crash} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			test(t, r, func() {
				before := r.ServerPID()
				if replace(r); r.ServerPID() == before {
					t.Fatal("the server is still the same")
				}
			})
		})
	}
}

// openGap kills the server, and keeps the next from starting until the result is called.
func openGap(r *rig.Rig) (closeGap func()) {
	r.T.Helper()
	keeper := r.KeeperPID()
	closeGap = func() { _ = syscall.Kill(keeper, syscall.SIGCONT) }
	r.T.Cleanup(closeGap)
	rig.Check(r.T, syscall.Kill(keeper, syscall.SIGSTOP))
	r.Crash()
	return closeGap
}

// breakServer leaves the keeper with panes, and with no server that can start until the result is called.
func breakServer(r *rig.Rig) (mend func()) {
	r.T.Helper()
	closeGap := openGap(r)
	r.Sh(`cd "$RAGTIME_HOME"; mkdir aside; mv ragtime.db* aside; yes | head -c 9000 >ragtime.db`)
	closeGap()
	rig.Eventually(r.T, "the keeper gives up", func() bool { return !home.Home(r.Home).ServerIsDue() })
	return func() { r.Sh(`cd "$RAGTIME_HOME"; rm ragtime.db*; mv aside/* .; rmdir aside`) }
}

// pids has the process of each session that runs.
func pids(r *rig.Rig) map[string]int {
	r.T.Helper()
	all := map[string]int{}
	for _, s := range rig.JSON[[]struct {
		Name string
		PID  int
	}](r, "sh", "list", "--json") {
		if s.PID != 0 {
			all[s.Name] = s.PID
		}
	}
	return all
}

func runs(pid int) bool {
	p, err := proc.Find(pid)
	return err == nil && !p.Dead
}

// script starts a pane.
func script(r *rig.Rig, name, text string) sessions.Pane {
	r.T.Helper()
	r.Run("sh", "new", "--name", name, "--", "sh", "-c", text)
	return sessions.Of(r, name)
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %.2000v; want %.2000v", what, got, want)
	}
}

func matches(t *testing.T, pattern, text string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("no match of /%s/ in:\n%s", pattern, text)
	}
}
