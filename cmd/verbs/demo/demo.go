// Package demo runs a scripted team on a server and a repository of its own, which it deletes afterwards.
package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"ragtime/assets"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/home"
)

const (
	guide = "guide" // the pane that tells the story; the demo ends with it
	// tiledColumns is the narrowest terminal in which the scripts' lines fit two panes abreast.
	tiledColumns = 144
	// unwatchedLimit keeps a script from waiting forever on a demo that has gone wrong.
	unwatchedLimit = 2 * time.Minute
)

const nextSteps = `
Nothing of it is left on disk. With real agents:
  rt                    open Ragtime; ctrl-b a starts an agent
  rt new PROMPT         start one on a prompt, in a worktree of its own
  rt up                 start the team in .ragtime/team.yaml
`

// stage is the throwaway home and project.
type stage struct {
	home    home.Home
	project string
}

// Run plays the demo: in the UI and at a person's pace on a terminal, and
// otherwise at full speed, printing each change to out.
func Run(ctx context.Context, out io.Writer) (err error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	dir, err := os.MkdirTemp("", "rt-demo-")
	if err != nil {
		return err
	}
	columns, _, notTerminal := term.GetSize(1)
	watched := notTerminal == nil && term.IsTerminal(0)
	s := stage{home: home.Home(filepath.Join(dir, "home")), project: filepath.Join(dir, "shop")}
	strike := sync.OnceValue(func() error {
		if err := client.Stop(s.home); err != nil && !errors.Is(err, client.ErrNoServer) {
			return fmt.Errorf("the demo's server did not stop, so %s is left: %w", dir, err)
		}
		return os.RemoveAll(dir)
	})
	defer func() { err = errors.Join(err, strike()) }()

	if err := isolate(dir, watched); err != nil {
		return err
	}
	if err := s.build(ctx, dir); err != nil {
		return err
	}
	if watched {
		err = s.show(ctx, columns)
	} else {
		err = s.print(ctx, out)
	}
	if err != nil {
		return err
	}
	outcome, finished, err := s.outcome(context.WithoutCancel(ctx))
	if err := cmp.Or(err, strike()); err != nil {
		return err
	}
	if !finished && !watched {
		return errors.New(outcome)
	}
	_, err = fmt.Fprint(out, outcome, nextSteps)
	return err
}

// isolate gives this process, and so the server and all that it runs, an environment that is tied to no
// other server or repository. With a home of its own, git reads none of the user's settings.
func isolate(dir string, watched bool) error {
	var failures []error
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc([]string{"RAGTIME_", "GIT_", "XDG_", "DEMO_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			failures = append(failures, os.Unsetenv(name))
		}
	}
	if watched {
		failures = append(failures, os.Setenv("DEMO_WATCHED", "1"))
	}
	// A server that is stopped in the middle of a look at some work leaves a temporary folder.
	temporary := filepath.Join(dir, "tmp")
	failures = append(failures, os.Mkdir(temporary, 0o700), os.Setenv("TMPDIR", temporary))
	return errors.Join(append(failures, os.Setenv("HOME", dir), os.Setenv("DEMO", dir))...)
}

func (s stage) rt(ctx context.Context, out io.Writer, words ...string) error {
	return client.Run(ctx, s.home, client.Request{Words: words, Start: words[0] == "up", Stdout: out, Cwd: s.project})
}

// run returns what a program prints in the project.
func (s stage) run(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.project
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

func (s stage) build(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return errors.New("the demo lands real commits, so it needs git: install it")
	}
	if err := cmp.Or(os.CopyFS(dir, assets.Demo()), os.Mkdir(s.project, 0o700)); err != nil {
		return err
	}
	if _, err := s.run(ctx, "sh", "-e", "../setup.sh"); err != nil {
		return err
	}
	return s.rt(ctx, nil, "up", "../team.yaml")
}

// untilOver runs a command until it returns or the guide has exited.
func (s stage) untilOver(ctx context.Context, out io.Writer, words ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer cancel()
	waiting.Go(func() {
		_ = s.rt(ctx, nil, "sh", "wait", guide, "--state", "exited") // if the server is lost, so is the command
		cancel()
	})
	if err := s.rt(ctx, out, words...); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s stage) show(ctx context.Context, columns int) error {
	if columns < tiledColumns {
		if err := s.rt(ctx, nil, "window", "layout", "--pane", guide, "even-vertical"); err != nil {
			return err
		}
	}
	return s.untilOver(ctx, nil, "sh", "attach", guide)
}

func (s stage) print(ctx context.Context, out io.Writer) error {
	fmt.Fprintln(out, "Three scripted workers, nine tasks, a conflict and a crash. On a terminal, this shows in the UI.")
	ctx, cancel := context.WithTimeout(ctx, unwatchedLimit)
	defer cancel()
	changes, log := io.Pipe()
	var telling sync.WaitGroup
	defer telling.Wait()
	defer log.Close()
	telling.Go(func() { changes.CloseWithError(tell(out, changes)) })
	return s.untilOver(ctx, log, "log", "--follow", "--json")
}

// outcome says what became of the tasks, and what is on main.
func (s stage) outcome(ctx context.Context) (text string, finished bool, err error) {
	var listing bytes.Buffer
	var tasks []struct{ Landed string }
	if err := s.rt(ctx, &listing, "task", "list", "--json"); err != nil {
		return "", false, err
	}
	if err := json.Unmarshal(listing.Bytes(), &tasks); err != nil {
		return "", false, err
	}
	landed := 0
	for _, task := range tasks {
		if task.Landed != "" {
			landed++
		}
	}
	if landed == 0 || landed < len(tasks) {
		return fmt.Sprintf("The demo stopped early, with %d of %d tasks landed.", landed, len(tasks)), false, nil
	}
	log, err := s.run(ctx, "git", "log", "--format=  %h %s", "main")
	return fmt.Sprintf("Scripted workers landed %d of %d tasks on main, a commit for each:\n%s", landed, len(tasks), log), true, err
}
