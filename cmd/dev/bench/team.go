package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/home"
)

const (
	teamWorkers = 50
	teamIDWidth = 6
)

func init() {
	suites["team"] = benchTeam
	roles["team-worker"] = teamWorker
}

// benchTeam compares the cost of a task in a long queue with that in a short one.
func benchTeam(b *bench) error {
	few, many := 1000, 10000
	if b.quick {
		few, many = 200, 2000
	}
	cost := map[int][]float64{}
	for round, tasks := range []int{few, many, few, few} { // a short run is the noisier
		took, err := drainTasks(b, filepath.Join(b.dir, strconv.Itoa(round)), tasks)
		if err != nil {
			return err
		}
		cost[tasks] = append(cost[tasks], inMilliseconds(took)/float64(tasks))
	}
	result{
		what: fmt.Sprintf("%d workers drain %d dependent tasks, each once and in order: a task", teamWorkers, many),
		unit: "ms", ours: median(cost[many]), peerName: fmt.Sprintf("of %d,", few), peer: median(cost[few]), atMost: 1.5,
	}.print()
	return nil
}

type plannedTask struct {
	Priority string   `json:"priority"`
	Needs    []string `json:"needs,omitempty"`
}

func teamTaskID(n int) string { return fmt.Sprintf("%0*d", teamIDWidth, n) }

// planTasks gives three tasks in four two needs among all the earlier ones, so
// that both those that are ready and those that wait grow with the plan.
func planTasks(count int) []plannedTask {
	r := rand.New(rand.NewPCG(1, 2))
	plan := make([]plannedTask, count)
	for i := range plan {
		plan[i].Priority = []string{"critical", "high", "normal", "normal", "low"}[r.IntN(5)]
		if i%4 != 0 {
			plan[i].Needs = []string{teamTaskID(r.IntN(i)), teamTaskID(r.IntN(i))}
		}
	}
	return plan
}

// drainTasks times a team from the moment that its workers are let go until the last task is done.
func drainTasks(b *bench, dir string, count int) (took time.Duration, err error) {
	h := home.Home(filepath.Join(dir, "h"))
	rt := func(args ...string) error {
		cmd := agentBench{b, string(h)}.command(b.rt, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("rt %s: %w: %s", args[0], err, out)
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Join(dir, ".ragtime"), 0o700); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, rt("stop")) }()
	if err := rt("mount"); err != nil {
		return 0, err
	}
	plan := planTasks(count)
	for i, task := range plan {
		body, _ := json.Marshal(task) // strings cannot fail
		if err := os.WriteFile(filepath.Join(h.Mount(), "tasks/pending", teamTaskID(i)+".json"), body, 0o600); err != nil {
			return 0, err
		}
	}

	ledger, err := os.Create(filepath.Join(dir, "ledger"))
	if err != nil {
		return 0, err
	}
	defer ledger.Close()
	team := fmt.Sprintf("agents: [{name: w, count: %d, run: [%q, team-worker, %q]}]", teamWorkers, b.self, ledger.Name())
	err = errors.Join(os.WriteFile(filepath.Join(dir, "team.yaml"), []byte(team), 0o600), syscall.Flock(int(ledger.Fd()), syscall.LOCK_EX))
	if err = errors.Join(err, rt("up", "team.yaml"), rt("sh", "wait", fmt.Sprint("w-", teamWorkers), "--text", "waiting")); err != nil {
		return 0, err
	}

	start := time.Now()
	if err := syscall.Flock(int(ledger.Fd()), syscall.LOCK_UN); err != nil {
		return 0, err
	}
	for size := int64(0); size < int64(count*(teamIDWidth+1)); time.Sleep(5 * time.Millisecond) {
		info, err := ledger.Stat()
		if err != nil || time.Since(start) > 5*time.Minute {
			return 0, errors.Join(err, fmt.Errorf("only %d of %d tasks were finished", size/(teamIDWidth+1), count))
		}
		size = info.Size()
	}
	took = time.Since(start)
	return took, checkLedger(ledger.Name(), plan)
}

// checkLedger fails unless each task was worked on once, after its needs.
func checkLedger(path string, plan []plannedTask) error {
	text, err := os.ReadFile(path)
	seen := map[string]bool{}
	for id := range strings.FieldsSeq(string(text)) {
		if seen[id] {
			return fmt.Errorf("task %s was finished twice", id)
		}
		seen[id] = true
		n, _ := strconv.Atoi(id) // the workers wrote it
		for _, need := range plan[n].Needs {
			if !seen[need] {
				return fmt.Errorf("task %s was finished before %s, which it needs", id, need)
			}
		}
	}
	return err
}

// teamWorker claims with `task next --wait`, notes the task in the ledger, and finishes it with a
// rename. It calls the server itself, so that the start of a process for each task does not hide a trend.
func teamWorker(args []string) error {
	h, err := home.Find("")
	if err != nil {
		return err
	}
	ledger, err := os.OpenFile(args[0], os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	fmt.Println("waiting")
	for err = syscall.Flock(int(ledger.Fd()), syscall.LOCK_SH); err == nil; {
		var out bytes.Buffer
		var task struct{ ID string }
		if err := client.Run(context.Background(), h, client.Request{Words: []string{"task", "next", "--wait"}, Stdout: &out}); err != nil {
			return err
		}
		if err := json.Unmarshal(out.Bytes(), &task); err != nil {
			return err
		}
		if _, err := ledger.WriteString(task.ID + "\n"); err != nil {
			return err
		}
		file := task.ID + ".json"
		err = syscall.Rename(filepath.Join(h.Mount(), "tasks/active", file), filepath.Join(h.Mount(), "tasks/done", file))
	}
	return err
}
