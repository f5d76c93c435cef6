// Package agents tests hooks, state and delivery in the real rt, with a scripted stand-in for the agent.
package agents

import (
	"path/filepath"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

func TestMain(m *testing.M) { rig.Main(m, sessions.StandInPackage) }

func newRig(t *testing.T) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.New(t)
}

func mountedRig(t *testing.T) *rig.Rig {
	t.Helper()
	t.Parallel()
	return rig.Mounted(t)
}

// addRule saves a rule with one script, and waits until it is loaded.
func addRule(r *rig.Rig, name, match, script string) {
	r.T.Helper()
	r.Run("start")
	r.Write(filepath.Join(r.Home, "rules", name+".yaml"), "name: "+name+"\nmatch: "+match+"\nactions:\n  - type: starlark\n    script: |\n      "+script+"\n")
	rig.Matches(r.T, name, func() string { return r.Run("rules", "list") })
}

// busy starts a turn that is silent until finish is called, and then obeys the orders.
func busy(r *rig.Rig, p sessions.Pane, orders string) (finish func()) {
	r.T.Helper()
	r.Sh("rm -f gate; mkfifo gate")
	p.Submit("think: cat gate\n" + orders)
	p.Is(agent.Working)
	return func() { r.Sh(": >gate") }
}

// sendAsPeer sends from a session, for which an agent is woken. The human's mail is typed.
func sendAsPeer(r *rig.Rig, to, text string) (from string) {
	r.T.Helper()
	from = r.Run("sh", "new", "--", "rt", "send", to, text)
	sessions.Of(r, from).Is(agent.Exited)
	return from
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v; want %v", what, got, want)
	}
}
