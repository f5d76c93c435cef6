//go:build soak

// Package soak keeps one server busy for a long time, to see that what it uses levels off.
package soak

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/pulls"
	"ragtime/cmd/dev/e2e/rig"
)

const (
	panes   = 50
	samples = 30
	// One server has the last two thirds, so that what it leaks shows.
	restarts = samples/3 - 2
	// Small bounds, so that the soak reaches them early.
	settings = "scrollback: 1000\nretention: {output_mb: 1, trace_mb: 1, changes: 1000, exited_sessions: 20}\n"
	// A pane prints, calls hooks as an agent would, claims a task and ends with it in its hands.
	paneScript = `seq 2000
for event in SessionStart UserPromptSubmit PreToolUse PostToolUse Stop; do
	echo '{"hook_event_name": "'$event'", "session_id": "c", "tool_name": "Bash", "tool_input": {"command": "ls"}}' | rt hook --agent claude
done
echo '{"title": "Held", "project": "/elsewhere"}' > "$RAGTIME_FS/tasks/active/$RAGTIME_SESSION.json"
echo ready; read over`
	// Each record in builds/ starts a job, whose end goes into built/.
	buildRule = `vfs:
  - {root: builds, table: builds, dirs: [{writable: true}]}
  - {root: built, table: built, dirs: [{writable: true}]}
match: [{event: record-change, table: builds}, {event: job-exit, queue: builds}]
actions:
  - script: |
      if event.job:
          db.table("built").upsert(event.job["data"], {"outcome": event.job["outcome"]})
      elif event.after:
          jobs.run(["sh", "-c", "seq 2000; sleep 600 &"], queue="builds", data=event.id)
`
	// The worker's first try at every fifth task fails the check, and comes back to it.
	team = `land: {branch: main, check: "! grep red work"}
agents: [{name: worker, worktree: true, run: [sh, worker.sh]}]
`
	worker = `while id=$(rt task next --wait | sed -n 's/^ *"id": "\(.*\)",$/\1/p'); do
	case $id in *[05]) [ "$id" = "$last" ] || id=red-$id; esac
	echo "$id" > work; last=${id#red-}
	mv "$RAGTIME_FS/tasks/active/$last.json" "$RAGTIME_FS/tasks/done/"
done`
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestUseLevelsOff(t *testing.T) {
	length, err := time.ParseDuration(cmp.Or(os.Getenv("SOAK"), "10m"))
	rig.Check(t, err)
	r := rig.Mounted(t)
	r.Write(r.Home+"/rules/build.yaml", buildRule)
	rig.Eventually(t, "the rule is loaded", func() bool { return r.Try("fs", "ls", "builds").Code == 0 })
	startTeam(r)
	proposeTask := startProposing(r)
	r.Write(r.Home+"/config.yaml", settings)
	r.Run("sh", "new", "--name", "anchor")
	atRest := descriptors(r)
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	counts := map[string]*atomic.Int64{}
	for name, step := range map[string]func(*rig.Rig, int) error{
		"panes": betweenRestarts(cyclePane), "file rounds": betweenRestarts(useFiles), "clients": betweenRestarts(visit),
		"jobs": betweenRestarts(runJob), "landings": betweenRestarts(landTask), "pull requests": proposeTask,
	} {
		count := new(atomic.Int64)
		counts[name] = count
		load.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				if err := step(r, n); err != nil {
					t.Errorf("%s, step %d: %v", name, n, err)
					stop()
				}
				count.Add(1)
			}
		})
	}

	series := map[string][]float64{}
	ticks := time.NewTicker(length / samples)
	defer ticks.Stop()
	for counts["panes"].Load() < panes && ctx.Err() == nil { // until then, all grows with their number
		<-ticks.C
	}
	for n := range samples {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
		for name, value := range measure(r) {
			series[name] = append(series[name], value)
		}
		if n < restarts {
			replaceServer(r, n%2 == 0)
		}
	}
	stop()
	load.Wait()
	checkNoneIsLeftOpen(r, atRest)
	for name, count := range counts {
		t.Logf("%d %s", count.Load(), name)
	}
	for name, values := range series {
		middle, last := median(values[samples/3:2*samples/3]), median(values[2*samples/3:])
		t.Logf("%s: %.0f in the middle third, %.0f in the last; %.0f", name, middle, last, values)
		if last > 1.1*middle+2 {
			t.Errorf("%s is still growing", name)
		}
	}
}

// gap is held while the server is replaced, since the mount is gone for that moment.
var gap sync.RWMutex

func betweenRestarts(step func(*rig.Rig, int) error) func(*rig.Rig, int) error {
	return func(r *rig.Rig, n int) error {
		gap.RLock()
		defer gap.RUnlock()
		return step(r, n)
	}
}

// replaceServer fails the soak if a pane that is to stay does not.
func replaceServer(r *rig.Rig, crash bool) {
	gap.Lock()
	defer gap.Unlock()
	const stayers = `rt sh list --json | jq -c '[.[] | select(.name | test("^(anchor|worker|author)$")) | .pid] | sort'`
	before := r.Sh(stayers)
	if crash {
		r.Crash()
	} else {
		r.Run("restart")
	}
	if after := r.Sh(stayers); after != before || strings.Count(after, ",") != 2 {
		r.T.Errorf("the panes' pids were %s, and are %s", before, after)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func measure(r *rig.Rig) map[string]float64 {
	status := rig.JSON[struct{ PID, Goroutines int }](r, "status", "--json")
	var memory, disk float64
	_, err := fmt.Sscan(r.Sh(fmt.Sprintf(`awk '/VmRSS/ {print $2 / 1024}' /proc/%d/status
		du -sxm --exclude=fs "$RAGTIME_HOME" 2>/dev/null | cut -f1`, status.PID)), &memory, &disk)
	rig.Check(r.T, err)
	return map[string]float64{"memory, MB": memory, "goroutines": float64(status.Goroutines), "disk, MB": disk}
}

// descriptors counts those of the server and of the keeper by kind, such as "keeper socket" or "server output.log".
func descriptors(r *rig.Rig) map[string]int {
	kinds := map[string]int{}
	for who, pid := range map[string]int{"server": r.ServerPID(), "keeper": r.KeeperPID()} {
		links, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		rig.Check(r.T, err)
		for _, link := range links {
			if target, err := os.Readlink(link); err == nil { // or it has just been closed
				kinds[who+" "+cmp.Or(serial.ReplaceAllString(filepath.Base(target), ""), "terminal")]++
			}
		}
	}
	return kinds
}

// serial is what tells two of a kind apart: a number, or an id.
var serial = regexp.MustCompile(`:?\[?[a-f]*\d[\da-f]*\]?`)

// checkNoneIsLeftOpen ends the panes of the load, and requires the descriptors to go back to what they were before it.
// Under load they follow the number of panes, which would hide a slow leak.
func checkNoneIsLeftOpen(r *rig.Rig, before map[string]int) {
	const slack = 3 // for what is opened at its first use: the logs of the panes that stay, and the database's readers
	r.T.Logf("descriptors before the load: %v\nat its end: %v", before, descriptors(r))
	r.Sh(`for pane in $(rt sh list --json | jq -r '.[] | select(.pid > 0) | .name | select(test("^p[0-9]"))'); do rt sh kill $pane; done`)
	rig.Matches(r.T, "^none is left open$", func() string {
		left := ""
		for kind, count := range descriptors(r) {
			if count > before[kind]+slack {
				left += fmt.Sprintf("%s: %d, from %d\n", kind, count, before[kind])
			}
		}
		return cmp.Or(left, "none is left open")
	})
	r.T.Logf("at rest again: %v", descriptors(r))
}

func shell(r *rig.Rig, script string) error {
	if result := r.TrySh(script); result.Code != 0 {
		return fmt.Errorf("%s: %s", script, result.Stderr)
	}
	return nil
}

// cyclePane starts a pane, and ends the oldest in one of two ways.
func cyclePane(r *rig.Rig, n int) error {
	script := fmt.Sprintf("rt sh new --name p%d -- sh -c '%s'; rt sh wait p%[1]d --text ready --timeout 1m\n", n, strings.ReplaceAll(paneScript, "'", `'\''`))
	if n >= panes {
		script += fmt.Sprintf([]string{"rt sh kill p%d", "rt sh send p%d x --enter"}[n%2]+
			"; rt sh wait p%[1]d --state exited --timeout 1m; rt fs wait tasks/pending/p%[1]d.json --timeout 1m; rm $FS/tasks/pending/p%[1]d.json", n-panes)
	}
	return shell(r, script)
}

// useFiles takes a task and a message through their lives, and makes the mistakes that people make.
func useFiles(r *rig.Rig, n int) error {
	return shell(r, fmt.Sprintf(`cd $FS; id=t%d.json
		echo '{"title": "Soak", "project": "/elsewhere"}' > tasks/pending/$id
		mv tasks/pending/$id tasks/active/
		sed -i s/Soak/Soaked/ tasks/active/$id
		echo nonsense > tasks/active/$id || true
		echo hello > messages/anchor/inbox/$id
		cat tasks/active/$id agents/anchor/status.json errors; ls tasks/* agents
		rm tasks/active/$id messages/anchor/inbox/$id`, n))
}

func runJob(r *rig.Rig, n int) error {
	return shell(r, fmt.Sprintf(`id=b%d.json; echo {} > $FS/builds/$id; rt fs wait built/$id --timeout 1m
		grep ok $FS/built/$id; rm $FS/builds/$id $FS/built/$id`, n))
}

func startTeam(r *rig.Rig) {
	r.Write(r.Dir+"/shop/.ragtime/team.yaml", team)
	r.Write(r.Dir+"/shop/worker.sh", worker)
	r.Sh(`cd shop; git init -qb main; git add .; git -c user.name=a -c user.email=a@example.invalid commit -qm start; rt trust; rt up`)
}

// landTask has the team's worker do a task, and sees it on main.
func landTask(r *rig.Rig, n int) error {
	return shell(r, fmt.Sprintf(`cd shop; id=land%d; rt task add "Land it" --id $id --state pending
		rt fs wait tasks/done/$id.json --timeout 1m; grep -x $id work; rm $FS/tasks/done/$id.json`, n))
}

// startProposing starts a second team, and returns the step that takes a task through a pull request with a comment.
func startProposing(r *rig.Rig) func(*rig.Rig, int) error {
	s := pulls.Clone(r, "site")
	s.GitHub.Set(func(set *fakegithub.Settings) { set.Quota /= 4 })
	s.Write(".ragtime/team.yaml", "land: {branch: main, via: pr}\nagents: [{name: author, worktree: true, run: [sh, "+r.Dir+"/author.sh]}]")
	r.Write("author.sh", `while id=$(rt task next --wait | sed -n 's/^ *"id": "\(.*\)",$/\1/p'); do date +%s%N >work; rt task move $id done; done`)
	s.Sh("rt trust; rt up")
	return func(_ *rig.Rig, n int) error {
		id := fmt.Sprint("pull", n)
		change := func(script string) error {
			return betweenRestarts(func(r *rig.Rig, _ int) error { return shell(r, script) })(s.Rig, n)
		}
		if err := cmp.Or(change("rt task add Propose --id "+id+" --state pending"), shell(s.Rig, "rt fs wait landing/proposed/"+id+".json --timeout 1m")); err != nil {
			return err
		}
		head := s.GitHub.Pulls()[n].Head
		s.GitHub.Comment(n+1, "writer", "Again")
		for deadline := time.Now().Add(rig.Patience); s.GitHub.Pulls()[n].Head == head; <-time.After(200 * time.Millisecond) {
			if time.Now().After(deadline) {
				return fmt.Errorf("%s has had no second round", id)
			}
		}
		s.GitHub.Merge(n+1, "squash")
		return cmp.Or(shell(s.Rig, "rt fs wait tasks/done/"+id+".json --timeout 1m"), change("rt task rm "+id))
	}
}

// visit attaches a client, looks around and leaves, every other time by being killed.
func visit(r *rig.Rig, n int) error {
	client := r.Command("rt")
	terminal, err := pty.StartWithSize(client, &pty.Winsize{Cols: uint16(80 + rand.N(120)), Rows: uint16(24 + rand.N(26))})
	if err != nil {
		return err
	}
	defer terminal.Close()
	if _, err := io.CopyN(io.Discard, terminal, 1000); err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() { _, _ = io.Copy(io.Discard, terminal); close(drained) }()
	if err := shell(r, "rt sh list; rt task list; rt log"); err != nil {
		return err
	}
	const prefix, escape = "\x02", "\x1b[27u"
	keys := prefix + "n" + prefix + "b" + "jl" + escape + prefix + "m" + escape + prefix + "e" + escape + prefix + "d"
	if _, err := terminal.WriteString(keys); err != nil {
		return err
	}
	if n%2 == 0 {
		_ = client.Process.Signal(syscall.SIGKILL)
	}
	_ = client.Wait()
	select {
	case <-drained:
		return nil
	case <-time.After(rig.Patience):
		return fmt.Errorf("the server kept the terminal: %w", os.ErrDeadlineExceeded)
	}
}
