// Package views_test drives the sidebar, the status bar and the views of the real rt.
package views_test

import (
	"fmt"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
)

func TestMain(m *testing.M) { rig.Main(m, sessions.StandInPackage) }

// user is someone at an 80x24 terminal, with a second one for commands.
type user struct {
	*rig.Rig
	*rig.Terminal
}

// attach runs rt, with more variables if any are given.
func attach(t *testing.T, env ...string) user {
	t.Helper()
	t.Parallel()
	r := rig.New(t)
	r.Env = append(r.Env, env...)
	return attachTo(r)
}

func attachTo(r *rig.Rig) user {
	r.T.Helper()
	u := user{r, r.Terminal(80, 24, "rt")}
	u.Wait(`AGENTS(?s:.*)│\$ *$`)
	return u
}

// wantFile waits until the tree has a file that matches the pattern.
func (u user) wantFile(path, pattern string) {
	u.T.Helper()
	rig.Matches(u.T, pattern, func() string { return u.Try("fs", "cat", path).Stdout })
}

// agent is a pane that passes each line it is sent to rt hook, as Claude Code would its events.
type agent struct {
	user
	name string
}

func (u user) startAgent(name string) agent {
	u.T.Helper()
	u.Run("sh", "new", "--name", name, "--", "sh", "-c",
		`stty -echo; echo "screen of $RAGTIME_SESSION"; while read -r event; do rt hook --agent claude >/dev/null <<END
$event
END
done`)
	a := agent{u, name}
	u.Run("sh", "wait", name, "--text", "screen of")
	a.hook("SessionStart", `"source":"startup"`)
	a.hook("UserPromptSubmit", `"prompt":"begin"`)
	u.Run("sh", "wait", name, "--state", "working")
	return a
}

func (a agent) hook(event, fields string) {
	a.T.Helper()
	a.Run("sh", "send", a.name, fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,%s}`+"\n", event, a.name, fields))
}
