// Package launch sends every start of an agent CLI in a pane through `rt launch`,
// which gives it its hooks.
package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/kballard/go-shellquote"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/harness"
)

// Intercept prepares each pane that starts from now on.
func Intercept(a *app.App) { a.Mux.OnLaunch((&launcher{app: a}).prepare) }

type launcher struct{ app *app.App }

func (l *launcher) rt() string { return l.app.Home.Path("bin", "rt") }

func (l *launcher) prepare(launch *mux.Launch) error {
	if launch.Temporary {
		return nil
	}
	known := l.app.Agents.Harnesses()
	if known.ByCommand(launch.Argv) != nil {
		if _, err := harness.LookPath(launch.Argv[0], launch.Env["PATH"]); err != nil {
			return err
		}
		launch.Argv = append([]string{l.rt(), "launch", "--"}, launch.Argv...)
	} else if err := l.intercept(launch, known); err != nil {
		l.app.Log.Warn("an agent typed in this pane will have no hooks", "pane", launch.Name, "error", err)
	}
	l.app.Agents.Expect(launch)
	return nil
}

// intercept catches a CLI that is typed or scripted. A shim on the PATH is not
// enough for a shell, whose start-up files often put other folders first.
func (l *launcher) intercept(launch *mux.Launch, known harness.Set) error {
	var programs []string
	for _, h := range known {
		if mux.CheckName(h.Program) != nil { // it becomes a file name and a word of a script
			continue
		}
		programs = append(programs, h.Program)
		// With a shim for a CLI that is not installed, scripts would think that it is.
		if _, err := harness.LookPath(h.Program, launch.Env["PATH"]); err == nil {
			if err := l.addShim(launch, h.Program); err != nil {
				return err
			}
		}
	}
	if !launch.Shell {
		return nil
	}
	return l.addFunctions(launch, programs)
}

func (l *launcher) call(program string) string {
	return shellquote.Join(l.rt(), "launch", "--", program)
}

func (l *launcher) addShim(launch *mux.Launch, program string) error {
	dir := l.app.Home.Path(harness.ShimFolder, program)
	path := slices.DeleteFunc(filepath.SplitList(launch.Env["PATH"]), func(other string) bool { return other == dir })
	launch.Env["PATH"] = strings.Join(slices.Insert(path, min(1, len(path)), dir), ":")
	return keepScript(filepath.Join(dir, program), "#!/bin/sh\nexec "+l.call(program)+" \"$@\"\n")
}

func (l *launcher) addFunctions(launch *mux.Launch, programs []string) error {
	switch filepath.Base(launch.Argv[0]) {
	case "bash":
		for _, program := range programs {
			launch.Env["BASH_FUNC_"+program+"%%"] = "() { " + l.call(program) + ` "$@"; }`
		}
	case "fish":
		for _, program := range programs {
			launch.Argv = append(launch.Argv, "-C", fmt.Sprintf("functions -q %s; or function %[1]s; %s $argv; end", program, l.call(program)))
		}
	case "zsh":
		// zsh reads this file in place of the user's, to which it hands over.
		script := `if [[ -n ${RAGTIME_ZDOTDIR+set} ]]; then ZDOTDIR=$RAGTIME_ZDOTDIR; unset RAGTIME_ZDOTDIR; else unset ZDOTDIR; fi` + "\n"
		for _, program := range programs {
			script += fmt.Sprintf("function %s { %s \"$@\"; }\n", program, l.call(program))
		}
		script += `if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi` + "\n"
		dir := l.app.Home.Path(harness.ShimFolder)
		if err := keepScript(filepath.Join(dir, ".zshenv"), script); err != nil {
			return err
		}
		if theirs, ok := launch.Env["ZDOTDIR"]; ok {
			launch.Env["RAGTIME_ZDOTDIR"] = theirs
		}
		launch.Env["ZDOTDIR"] = dir
	}
	return nil
}

// keepScript writes a file unless it already has this content.
func keepScript(path, content string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o700, renameio.WithTempDir(filepath.Dir(path)))
}
