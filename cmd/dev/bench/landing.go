package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/home"
)

func init() {
	suites["landing"] = benchLanding
	roles["landing-worker"] = landingWorker
}

func benchLanding(b *bench) error {
	return errors.Join(benchQueue(b, false), benchQueue(b, true), benchManyLandings(b))
}

// A shop is a repository with a server of its own, whose team lands on main.
type shop struct {
	*bench
	dir  string
	home home.Home
}

// inShop makes a shop with so many files, and measures in it.
func (b *bench) inShop(files, workers int, land string, measure func(shop) error) (err error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return err
	}
	s := shop{b, filepath.Join(dir, "shop"), home.Home(filepath.Join(dir, "h"))}
	for i := range files {
		path := filepath.Join(s.dir, strconv.Itoa(i/100), strconv.Itoa(i))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(path), 0o600)); err != nil {
			return err
		}
	}
	team := fmt.Sprintf("land: {branch: main, %s}\nagents: [{name: w, count: %d, worktree: true, run: [%q, landing-worker]}]", land, workers, b.self)
	if err := os.WriteFile(filepath.Join(dir, "team.yaml"), []byte(team), 0o600); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.sh(`"$RT" stop`)) }()
	if err := s.sh(`git init -q -b main; git config user.name b; git config user.email b@example.invalid; git config gc.auto 0
		git add .; git commit -qm start; git worktree add -q -b peer ../peer; "$RT" mount; "$RT" up ../team.yaml`); err != nil {
		return err
	}
	return measure(s)
}

func (s shop) sh(script string) error {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.dir), "RAGTIME_HOME=" + string(s.home), "RT=" + s.rt}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", script, err, out)
	}
	return nil
}

func (s shop) file(dir, id string) string { return filepath.Join(s.home.Mount(), dir, id+".json") }

func (s shop) add(ids ...string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, os.WriteFile(s.file("tasks/pending", id), []byte("{}"), 0o600))
	}
	return err
}

func (s shop) await(dir string, ids ...string) error {
	for _, id := range ids {
		words := []string{"fs", "wait", dir + "/" + id + ".json", "--timeout", "10m"}
		if err := client.Run(context.Background(), s.home, client.Request{Words: words}); err != nil {
			return err
		}
	}
	return nil
}

func numbered(count int) (ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprint("t", i))
	}
	return ids
}

func timed(f func() error) (time.Duration, error) {
	start := time.Now()
	err := f()
	return time.Since(start), err
}

// benchQueue times 24 finished tasks from their approval until each has landed or gone back.
func benchQueue(b *bench, oneRed bool) error {
	seconds, ids, red := "2", numbered(24), "none"
	r := result{what: "24 tasks that all pass", unit: "s", peerName: "a serial queue", atMost: 0.06}
	if b.quick {
		seconds = "0.2"
	}
	if oneRed {
		red, r.what, r.atMost = ids[13], "24 tasks, one of them red", 0.5
	}
	r.what += ", with a check of " + seconds + " s"
	check := fmt.Sprintf("sleep %s; test ! -e %s.txt", seconds, red)
	return b.inShop(100, 1, fmt.Sprintf("review: true, check: %q", check), func(s shop) error {
		// The first task has the queue make its worktree, which the peer has already.
		if err := errors.Join(s.add("first"), s.await("landing/review", "first"), s.sh(`"$RT" land first; git branch serial`), s.add(ids...)); err != nil {
			return err
		}
		if err := errors.Join(s.await("landing/review", ids...), s.sh(`"$RT" sh wait w-1 --text 'finished t23'; "$RT" sh kill w-1`)); err != nil {
			return err
		}
		serial, err := timed(func() error {
			return s.sh(`cd ../peer; for id in ` + strings.Join(ids, " ") + `; do
				git checkout -q --detach serial; git merge -q --no-edit rt/task/$id
				if sh -ec '` + check + `'; then git update-ref refs/heads/serial HEAD; fi
			done`)
		})
		if err != nil {
			return err
		}
		ours, err := timed(func() (err error) {
			for _, id := range ids {
				err = errors.Join(err, os.Rename(s.file("landing/review", id), s.file("tasks/done", id)))
			}
			for _, id := range ids {
				if id == red {
					err = errors.Join(err, s.await("tasks/pending", id))
				} else if err == nil {
					err = s.await("tasks/done", id)
				}
			}
			return err
		})
		r.ours, r.peer = ours.Seconds(), serial.Seconds()
		r.print()
		return errors.Join(err, s.sh("git diff --exit-code main serial"))
	})
}

// benchManyLandings compares the cost of a task in a long plan with that in a short one.
func benchManyLandings(b *bench) error {
	few, many := 50, 500
	if b.quick {
		few, many = 5, 50
	}
	cost := map[int]float64{}
	for _, count := range []int{few, many} {
		err := b.inShop(100, 3, "check: 'true'", func(s shop) error {
			if err := errors.Join(s.add("first"), s.await("tasks/done", "first")); err != nil {
				return err
			}
			took, err := timed(func() error { return errors.Join(s.add(numbered(count)...), s.await("tasks/done", numbered(count)...)) })
			cost[count] = inMilliseconds(took) / float64(count)
			return err
		})
		if err != nil {
			return err
		}
	}
	result{
		what: fmt.Sprintf("3 workers land %d tasks: a task", many), unit: "ms",
		ours: cost[many], peerName: fmt.Sprintf("of %d,", few), peer: cost[few], atMost: 1.5,
	}.print()
	return nil
}

// landingWorker does each task by writing the time into a file named after it.
func landingWorker([]string) error {
	h, err := home.Find("")
	for err == nil {
		var out bytes.Buffer
		var task struct{ ID string }
		err := client.Run(context.Background(), h, client.Request{Words: []string{"task", "next", "--wait"}, Stdout: &out})
		if err = errors.Join(err, json.Unmarshal(out.Bytes(), &task)); err != nil {
			return err
		}
		file := task.ID + ".json"
		if err := os.WriteFile(task.ID+".txt", fmt.Append(nil, time.Now().UnixNano()), 0o600); err != nil {
			return err
		}
		if err := syscall.Rename(filepath.Join(h.Mount(), "tasks/active", file), filepath.Join(h.Mount(), "tasks/done", file)); err != nil {
			return err
		}
		fmt.Println("finished", task.ID)
	}
	return err
}
