package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/home"
)

func init() { suites["pulls"] = benchPulls }

// pullsShop is a team that lands by pull request, on a fake GitHub.
type pullsShop struct {
	shop
	github *fakegithub.Server
}

func (s pullsShop) run(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.github.Env([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(s.dir), "RAGTIME_HOME=" + string(s.home), "RT=" + s.rt})
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", script, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// benchPulls follows fifty pull requests in real time, with GitHub's own quota.
func benchPulls(b *bench) (err error) {
	github, err := fakegithub.Start(filepath.Join(b.dir, "gh"))
	if err != nil {
		return err
	}
	defer github.Close()
	s := pullsShop{shop{bench: b, dir: filepath.Join(b.dir, "shop"), home: home.Home(filepath.Join(b.dir, "h"))}, github}
	team := fmt.Sprintf("land: {branch: main, via: pr}\nagents: [{name: w, worktree: true, run: [%q, landing-worker]}]", b.self)
	if err := errors.Join(os.Mkdir(s.dir, 0o700), os.WriteFile(filepath.Join(b.dir, "team.yaml"), []byte(team), 0o600)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.sh(`"$RT" stop`)) }()
	github.Commit("main", "README", "A shop")
	if _, err := s.run(`git clone -q ` + fakegithub.URL + ` .; "$RT" mount; "$RT" up ../team.yaml`); err != nil {
		return err
	}
	ids := numbered(b.scaled(50))
	if err := errors.Join(s.add(ids...), s.await("landing/proposed", ids...)); err != nil {
		return err
	}
	if err := s.measureFollowing(len(ids)); err != nil {
		return err
	}
	for _, pull := range github.Pulls() {
		github.Merge(pull.Number, "squash")
	}
	if err := s.await("tasks/done", ids...); err != nil {
		return err
	}
	return s.measureRest()
}

// awaitGlance returns the requests up to the next glance, with that.
func (s pullsShop) awaitGlance() ([]fakegithub.Request, error) {
	before := len(s.github.Requests())
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		all := s.github.Requests()
		if at := slices.IndexFunc(all[before:], func(r fakegithub.Request) bool { return r.Name == "Glance" }); at >= 0 {
			return all[:before+at+1], nil
		}
	}
	return nil, errors.New("GitHub has not been asked for two minutes")
}

// measureFollowing comments just after a look, which is the worst moment, while the points for opening them all are still being paid off.
func (s pullsShop) measureFollowing(count int) error {
	if _, err := s.awaitGlance(); err != nil {
		return err
	}
	time.Sleep(2 * time.Second) // for the rest of that look
	s.github.Comment(1, "writer", "Why?")
	news, err := timed(func() error {
		_, err := s.run(`"$RT" sh wait w --text 'finished t[0-9]+\s+finished t0$' --timeout 2m`)
		return err
	})
	result{what: fmt.Sprintf("a comment on one of %d fresh pull requests reaches its author, at worst", count), unit: "s", ours: news.Seconds() + 2, ceiling: 60}.print()
	if err = errors.Join(err, s.await("landing/proposed", "t0")); err != nil {
		return err
	}

	// A new server owes nothing for their opening, and so asks as often as one ever does.
	opening := pointsOf(s.github.Requests(), "Find", "Open")
	if _, err := s.run(`"$RT" stop; "$RT" mount; "$RT" up ../team.yaml`); err != nil {
		return err
	}
	from, err := s.awaitGlance()
	to := from
	for i := 0; i < 2 && err == nil; i++ {
		to, err = s.awaitGlance()
	}
	if err != nil {
		return err
	}
	hours := to[len(to)-1].At.Sub(from[len(from)-1].At).Hours()
	result{what: "following them, of GitHub's 5,000 points an hour", unit: "points", ours: float64(pointsOf(to[len(from):], "Glance", "Checks", "Remarks")) / hours, ceiling: 500}.print()
	result{what: "opening them", unit: "points", ours: float64(opening)}.print()
	return nil
}

func pointsOf(requests []fakegithub.Request, names ...string) (points int) {
	for _, r := range requests {
		if slices.Contains(names, r.Name) {
			points += r.Points
		}
	}
	return points
}

// measureRest counts the server's wakings once all are merged, over more than a pause between two looks.
func (s pullsShop) measureRest() error {
	pid, err := s.run(`"$RT" status --json | sed -n 's/.*"pid": *\([0-9]*\).*/\1/p'`)
	if err != nil {
		return err
	}
	server := new(userTerminal)
	if server.serverPID, err = strconv.Atoi(pid); err != nil {
		return err
	}
	time.Sleep(5 * time.Second) // for what the last merge has set going
	before, asked := server.wakeups(), len(s.github.Requests())
	time.Sleep(15 * time.Second)
	result{what: "with none open: the server's wakings in 15 s", ours: server.wakeups() - before}.print()
	result{what: "with none open: requests in 15 s", ours: float64(len(s.github.Requests()) - asked)}.print()
	return server.err
}
