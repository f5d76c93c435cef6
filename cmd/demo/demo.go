// Package demo runs a scripted team on a server of its own, in a folder that it deletes afterwards.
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
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"ragtime/assets"
	"ragtime/cmd/client"
	"ragtime/cmd/home"
	"ragtime/cmd/project"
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
  rt task add TITLE     give them something to do
  rt up                 start the team in .ragtime/team.yaml
`

// stage is the throwaway home and project.
type stage struct {
	home    home.Home
	project string
	env     []string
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
	s := stage{home: home.Home(filepath.Join(dir, "home")), project: filepath.Join(dir, "shop"), env: environment(watched)}
	strike := sync.OnceValue(func() error {
		if err := client.Stop(s.home); err != nil && !errors.Is(err, client.ErrNoServer) {
			return fmt.Errorf("the demo's server did not stop, so %s is left: %w", dir, err)
		}
		return os.RemoveAll(dir)
	})
	defer func() { err = errors.Join(err, strike()) }()

	if err := s.build(ctx); err != nil {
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

// environment is the user's, without what ties a process to another server.
func environment(watched bool) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "RAGTIME_") })
	if watched {
		return append(env, "DEMO_BEAT=0.45", "DEMO_WATCHED=1")
	}
	return append(env, "DEMO_BEAT=0.01", "DEMO_WATCHED=")
}

func (s stage) rt(ctx context.Context, out io.Writer, words ...string) error {
	return client.Run(ctx, s.home, client.Request{Words: words, Start: words[0] == "up", Stdout: out, Cwd: s.project, Env: s.env})
}

func (s stage) build(ctx context.Context) error {
	if err := os.CopyFS(s.project, assets.Demo()); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(s.project, project.Folder), 0o700); err != nil {
		return err
	}
	return s.rt(ctx, nil, "up", "team.yaml")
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
	fmt.Fprintln(out, "Three scripted workers, twelve tasks and one crash. On a terminal, this shows in the UI.")
	ctx, cancel := context.WithTimeout(ctx, unwatchedLimit)
	defer cancel()
	changes, log := io.Pipe()
	var telling sync.WaitGroup
	defer telling.Wait()
	defer log.Close()
	telling.Go(func() { changes.CloseWithError(tell(out, changes)) })
	return s.untilOver(ctx, log, "log", "--follow", "--json")
}

// outcome says what became of the tasks.
func (s stage) outcome(ctx context.Context) (text string, finished bool, err error) {
	var listing bytes.Buffer
	var tasks []struct {
		ID, State, Owner string
		Attempts         int
	}
	if err := s.rt(ctx, &listing, "task", "list", "--json"); err != nil {
		return "", false, err
	}
	if err := json.Unmarshal(listing.Bytes(), &tasks); err != nil {
		return "", false, err
	}
	done, rescue := 0, ""
	for _, task := range tasks {
		if task.State != "done" {
			continue
		}
		if done++; task.Attempts > 0 {
			rescue = fmt.Sprintf(" One died holding %s, and %s took it over.", task.ID, task.Owner)
		}
	}
	if done == 0 || done < len(tasks) {
		return fmt.Sprintf("The demo stopped early, with %d of %d tasks done.", done, len(tasks)), false, nil
	}
	return fmt.Sprintf("Scripted workers finished %d of %d tasks.%s", done, len(tasks), rescue), true, nil
}
