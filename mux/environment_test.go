package mux

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/term"
)

func TestPanesFollowTheSSHAgentOfTheTerminalInUse(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "rt") // short, for the sockets' sake
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	f, agents := fixtureIn(t, dir), map[string]net.Listener{}
	for _, name := range []string{"first", "second", "own", "dying"} {
		agents[name], err = net.Listen("unix", filepath.Join(dir, name))
		f.ok(err)
		defer agents[name].Close()
	}
	socketOf := func(inherited string) string {
		p := f.run(Spec{Argv: script(`printf %s "$SSH_AUTH_SOCK"`), Env: []string{"SSH_AUTH_SOCK=" + inherited}})
		return strings.TrimSpace(p.Capture(term.CaptureOptions{Join: true}))
	}
	f.UseSSHAgent(dir + "/first")
	first := socketOf(dir + "/first")
	sockets := []string{first, socketOf(first), socketOf(dir + "/own"), socketOf(dir + "/dying"), socketOf(dir + "/gone")}
	f.ok(agents["dying"].Close())
	f.UseSSHAgent(dir + "/second")
	for i, want := range []string{"second", "second", "own", "second", "second"} {
		target, _ := os.Readlink(sockets[i])
		equal(t, sockets[i], target, filepath.Join(dir, want))
	}
	equal(t, "a pane that had no agent", socketOf(""), "")
}
