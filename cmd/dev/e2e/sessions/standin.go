package sessions

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
)

// StandInPackage is what a test passes to rig.Main to have the stand-in built.
const StandInPackage = "./cmd/dev/e2e/standin"

// InstallStandIn puts the scripted stand-in on the rig's PATH as claude, and returns its folder.
func InstallStandIn(r *rig.Rig) string {
	r.T.Helper()
	dir := filepath.Join(r.Dir, "agents-bin")
	if os.Mkdir(dir, 0o700) == nil {
		rig.Check(r.T, os.Symlink(rig.Binary("standin"), filepath.Join(dir, "claude")))
		r.Env = append(r.Env, "PATH="+dir+":"+r.Sh("echo $PATH"))
	}
	return dir
}

// StandIn starts the stand-in in a new pane, and waits until it is idle.
func StandIn(r *rig.Rig, name string, flags ...string) Pane {
	r.T.Helper()
	InstallStandIn(r)
	r.Run(slices.Concat([]string{"sh", "new", "--name", name, "--", "claude"}, flags)...)
	p := Of(r, name)
	p.Is(agent.Idle)
	p.Shows("❯")
	return p
}

// Context is all the text that the stand-in's model has been given.
func (p Pane) Context() string {
	data, _ := os.ReadFile(filepath.Join(p.rig.Dir, "context-"+p.Name)) // missing until it starts
	return string(data)
}

// Receives waits until the text is in the stand-in's context, and requires it to be there once.
func (p Pane) Receives(text string) {
	p.rig.T.Helper()
	p.Until("its context has "+text[:min(len(text), 80)], func() bool { return strings.Contains(p.Context(), text) })
	if n := strings.Count(p.Context(), text); n != 1 {
		p.rig.T.Fatalf("%s has %.80q %d times:\n%.1500s", p.Name, text, n, p.Context())
	}
}
