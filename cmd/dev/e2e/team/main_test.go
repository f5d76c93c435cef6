// Package team tests tasks and teams through the rt binary.
package team

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
)

func TestMain(m *testing.M) { rig.Main(m, sessions.StandInPackage) }

type task struct {
	ID, State, Owner, Project, Stuck, Delay, Failure, Branch string
	Attempts                                                 int
	WaitingOn                                                []string `json:"waiting_on"`
}

func tasks(r *rig.Rig) map[string]task {
	r.T.Helper()
	byID := map[string]task{}
	for _, t := range rig.JSON[[]task](r, "task", "list", "--json") {
		byID[t.ID] = t
	}
	return byID
}

// awaitTask waits until a task is in a state, and returns it.
func awaitTask(r *rig.Rig, id, state string) (found task) {
	r.T.Helper()
	rig.Eventually(r.T, id+" in "+state, func() bool { found = tasks(r)[id]; return found.State == state })
	return found
}

func add(r *rig.Rig, id string, flags ...string) {
	r.T.Helper()
	r.Run(append([]string{"task", "add", "Do " + id, "--id", id, "--state", "pending"}, flags...)...)
}

type session struct {
	Name, State, Cwd, Task string
	PID                    int
}

// running returns the sessions that have not exited.
func running(r *rig.Rig) map[string]session {
	r.T.Helper()
	byName := map[string]session{}
	for _, s := range rig.JSON[[]session](r, "sh", "list", "--json") {
		if s.State != "exited" {
			byName[s.Name] = s
		}
	}
	return byName
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is not in:\n%s", part, text)
	}
}

// repository returns the rig as seen from a new git repository with one commit.
func repository(r *rig.Rig, name string) *rig.Rig {
	r.T.Helper()
	need.Programs(r.T, "git")
	in := *r
	in.Dir = filepath.Join(r.Dir, name)
	in.Write(".gitignore", "deps/\n*.log\n")
	in.Sh("git init -q -b main; git add .; git commit -qm start")
	return &in
}

// team writes and trusts the project's team file.
func team(r *rig.Rig, yaml string) {
	r.T.Helper()
	r.Write(".ragtime/team.yaml", yaml)
	r.Run("trust")
}

// puppetLoop runs each script whose path is typed at it, in the root of the tree.
const puppetLoop = `while read -r f; do (cd "$RAGTIME_FS"; sh -e "$f") >"$f.out" 2>&1 </dev/null; echo $? >"$f.tmp"; mv "$f.tmp" "$f.code"; done`

// puppet is a session that does as it is told.
type puppet struct {
	*rig.Rig
	name string
}

func newPuppet(r *rig.Rig, name string) *puppet {
	r.T.Helper()
	r.Run("sh", "new", "--name", name, "--", "sh", "-c", puppetLoop)
	return &puppet{Rig: r, name: name}
}

// start begins a script, and returns what waits for its end.
func (p *puppet) start(script string) func() rig.Result {
	p.T.Helper()
	path := filepath.Join(p.T.TempDir(), "script")
	p.Write(path, script)
	p.Run("sh", "send", p.name, path, "--enter")
	return func() rig.Result {
		p.T.Helper()
		code, _ := strconv.Atoi(strings.TrimSpace(rig.Matches(p.T, `\d`, func() string { return read(path + ".code") })))
		return rig.Result{Stdout: read(path + ".out"), Code: code}
	}
}

func (p *puppet) does(script string) string {
	p.T.Helper()
	result := p.start(script)()
	if result.Code != 0 {
		p.T.Fatalf("%s: %s: exit %d\n%s", p.name, script, result.Code, result.Stdout)
	}
	return result.Stdout
}

func (p *puppet) cannot(script string) string {
	p.T.Helper()
	result := p.start(script)()
	if result.Code == 0 {
		p.T.Fatalf("%s could: %s", p.name, script)
	}
	return result.Stdout
}

// read returns a file's text, or "" if it is not there.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}
