// Package launch sends every start of an agent CLI in a pane through `rt launch`,
// which gives it its hooks, and notices one that got past.
package launch

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/harness"
)

// Intercept prepares each pane that starts from now on, and watches what runs in it.
func Intercept(a *app.App) (cancel func()) {
	l := &launcher{app: a, awaited: map[*mux.Pane]mux.Event{}}
	a.Mux.OnLaunch(l.prepare)
	return a.Mux.Watch(l.follow)
}

type launcher struct {
	app *app.App

	mu sync.Mutex
	// awaited holds the panes that are about to be searched for an agent, each with its last status report if it has made one.
	awaited map[*mux.Pane]mux.Event
}

func (l *launcher) prepare(launch *mux.Launch) error {
	// The pane may have been started from another, or by an agent, of which it is no part.
	env, known := environment(launch.Env), l.app.Agents.Harnesses()
	env.restore()
	for _, h := range known {
		for _, marker := range h.ChildMarkers {
			delete(env, marker)
		}
	}
	if launch.Temporary {
		return nil
	}
	if prefix, command := harness.CutEnv(launch.Argv); known.ByCommand(command) != nil {
		if _, err := LookPath(command[0], env["PATH"]); err != nil && prefix == nil {
			return err
		}
		launch.Argv = slices.Concat(prefix, l.call(), command)
	} else if err := l.intercept(launch, known); err != nil {
		l.app.Log.Warn("an agent typed in this pane will have no hooks", "pane", launch.Name, "error", err)
	}
	l.app.Agents.Expect(launch)
	return nil
}

func (l *launcher) call(command ...string) []string {
	return append([]string{l.app.Home.Program(), "launch", "--"}, command...)
}

// intercept catches a CLI that is typed or scripted, with a shim on the PATH.
func (l *launcher) intercept(launch *mux.Launch, known harness.Set) error {
	var programs, installed []string
	for _, h := range known {
		_, missing := LookPath(h.Program, launch.Env["PATH"])
		if missing != nil && !launch.Shell { // only a shell looks again
			continue
		}
		dir := l.app.Home.Path(shimFolder, h.Program)
		if err := keepScript(filepath.Join(dir, h.Program), "#!/bin/sh\nexec "+shellquote.Join(l.call(h.Program)...)+" \"$@\"\n"); err != nil {
			return err
		}
		programs = append(programs, h.Program)
		// With a shim for a CLI that is not installed, scripts would think that it is.
		if missing == nil {
			installed = append(installed, h.Program)
			path := filepath.SplitList(launch.Env["PATH"])
			launch.Env["PATH"] = strings.Join(slices.Insert(path, min(1, len(path)), dir), ":") // after rt's own folder
		}
	}
	if !launch.Shell {
		return nil
	}
	return l.joinShells(launch, programs, installed)
}

// keepScript writes a file unless it already has this content. It is not synced: the next pane mends what a power cut leaves.
func keepScript(path, content string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	next := path + "." + rand.Text()
	defer os.Remove(next)
	if err := os.WriteFile(next, []byte(content), 0o700); err != nil {
		return err
	}
	return os.Rename(next, path)
}
