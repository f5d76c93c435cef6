// Package rig drives the real rt in tests: a scratch home and environment for each test, and tmux as the user's terminal.
//
// A package that uses it has:
//
//	func TestMain(m *testing.M) { rig.Main(m) }
package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/need"
)

// tools holds bin/, with the programs built for this run, and system/, with links to the machine's.
var tools string

// Main builds rt and the named packages, such as "./cmd/dev/e2e/standin", onto the tests' PATH and runs the tests.
// They are built with the race detector if the tests are.
func Main(m *testing.M, packages ...string) {
	if err := prepare(append(packages, "./cmd/rt")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.RemoveAll(tools)
		os.Exit(1)
	}
	m.Run()
	os.RemoveAll(tools)
}

// Binary is the path of a program that Main built.
func Binary(name string) string { return filepath.Join(tools, "bin", name) }

// Race reports whether the programs have the race detector, and so run several times slower.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func prepare(packages []string) (err error) {
	if tools, err = os.MkdirTemp("", "rt-tools"); err != nil {
		return err
	}
	flags := []string{"build", "-ldflags=-w", fmt.Sprintf("-race=%t", Race()), "-o", Binary("") + "/"}
	build := exec.Command("go", append(flags, packages...)...)
	build.Dir = need.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// Where sh is bash, as on macOS, a script hands no PS1 on to what it starts.
	prompt := os.WriteFile(filepath.Join(tools, "shrc"), []byte(`PS1=${TEST_PROMPT:-"$ "}`+"\n"), 0o644)
	return errors.Join(prompt, os.Chmod(tools, 0o755), linkSystem(filepath.Join(tools, "system")))
}

// linkSystem offers the machine's programs without its agent CLIs, so that no test can start the user's own.
func linkSystem(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"sed", "cp"} {
		if gnu, err := exec.LookPath("g" + name); err == nil && runtime.GOOS == "darwin" { // as Homebrew names them
			if err := os.Symlink(gnu, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	hidden := []string{"rt"}
	for _, cli := range clis.Builtin() {
		hidden = append(hidden, cli.Program)
	}
	for _, from := range append([]string{"/usr/bin", "/bin", "/usr/sbin"}, filepath.SplitList(os.Getenv("PATH"))...) {
		programs, _ := os.ReadDir(from)
		for _, program := range programs {
			if name := program.Name(); !slices.Contains(hidden, name) {
				_ = os.Symlink(filepath.Join(from, name), filepath.Join(dir, name)) // the first of a name wins
			}
		}
	}
	return nil
}
