package team

import (
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ragtime/cmd/work/task"
	"ragtime/rules"
	"ragtime/rules/lib"
	"ragtime/score"
)

// workers are sessions that always run.
type workers []lib.Session

func (w workers) List() []lib.Session          { return w }
func (workers) Capture(string) (string, error) { return "", nil }

func (w workers) Get(name string) (lib.Session, bool) {
	if at := slices.IndexFunc(w, func(s lib.Session) bool { return s.Name == name || s.ShellID == name }); at >= 0 {
		return w[at], true
	}
	return lib.Session{}, false
}

type modelTask struct {
	ID, State, Owner, Stuck string
	Needs                   []string
	WaitingOn               []string `json:"waiting_on"`
}

func readTasks(t *rapid.T, s *score.Score) map[string]modelTask {
	records, err := s.Query("tasks", score.Query{})
	tasks := map[string]modelTask{}
	for _, r := range records {
		var task modelTask
		if err == nil {
			err = json.Unmarshal(r.Pretty(), &task)
		}
		tasks[r.ID] = task
	}
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

// The rules keep waiting_on and stuck a step at a time. This works them out from nothing after each step.
func TestDependenciesAndClaimsHoldUnderAnyOperations(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "20") // rapid declares both
	}
	noRules, log := t.TempDir(), slog.New(slog.DiscardHandler)
	ids := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	states := rapid.SampledFrom([]string{"inbox", "pending", "active", "done", "failed"})
	rapid.Check(t, func(t *rapid.T) {
		s, err := score.Open(score.Options{Log: log})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		engine, err := rules.Prepare()(rules.Options{Score: s, Agents: workers{{Name: "w1", ShellID: "id-w1", State: "shell"}, {Name: "w2", ShellID: "id-w2", State: "shell"}}, Log: log, Dir: noRules})
		if err != nil {
			t.Fatal(err)
		}
		defer engine.Close()

		cleared := map[string]bool{}
		for range 60 {
			before := readTasks(t, s)
			id, state := ids.Draw(t, "id"), states.Draw(t, "state")
			actor := score.Actor{Name: rapid.SampledFrom([]string{score.Human, "w1", "w2"}).Draw(t, "actor")}
			actor.ShellID = "id-" + actor.Name
			from, to := fmt.Sprintf("tasks/%s/%s.json", before[id].State, id), fmt.Sprintf("tasks/%s/%s.json", state, id)
			op := rapid.SampledFrom([]string{"write", "write", "move", "move", "delete", "next", "exit", "undo"}).Draw(t, "op")
			switch op {
			case "write":
				body, _ := json.Marshal(map[string][]string{"needs": rapid.SliceOfN(ids, 0, 2).Draw(t, "needs")})
				err = s.WriteFile(actor, to, body)
			case "move":
				err = s.Rename(actor, from, to, false)
			case "delete":
				err = s.Remove(actor, from)
			case "next":
				_, err = s.Fire(task.Command(actor, "", "task-next", nil))
			case "exit":
				actor = score.Actor{Name: "w1", ShellID: "id-w1"}
				_, err = s.Fire(score.Event{Type: "agent-exit", Actor: actor, SessionID: actor.Name})
			case "undo":
				_, err = s.Undo(actor, 0)
			}
			if err != nil && score.CodeOf(err) == score.Failed {
				t.Fatalf("a rule broke: %v", err)
			}
			after := readTasks(t, s)
			if _, kept := after[id]; before[id].State == "done" && !kept && op == "delete" {
				cleared[id] = true
			}
			checkNeeds(t, after, cleared)
			checkClaims(t, actor.Name, before, after)
		}
	})
}

// cleared holds the ids that were once deleted from done/, which may have met a need for good.
func checkNeeds(t *rapid.T, tasks map[string]modelTask, cleared map[string]bool) {
	var visit func(id string, depth int)
	visit = func(id string, depth int) {
		if depth > len(tasks) {
			t.Fatalf("a cycle: %+v", tasks)
		}
		for _, need := range tasks[id].Needs {
			visit(need, depth+1)
		}
	}
	for id, task := range tasks {
		if visit(id, 0); task.State == "done" {
			continue
		}
		stuck := false
		for _, need := range slices.Concat(task.Needs, task.WaitingOn) {
			other, exists := tasks[need]
			waits := slices.Contains(task.WaitingOn, need)
			if !slices.Contains(task.Needs, need) || waits && other.State == "done" || !waits && other.State != "done" && !cleared[need] {
				t.Fatalf("%s is wrong about %s: %+v", id, need, tasks)
			}
			stuck = stuck || waits && (!exists || other.State == "failed")
		}
		if stuck != (task.Stuck != "") {
			t.Fatalf("%s is wrong about being stuck: %+v", id, tasks)
		}
	}
}

func checkClaims(t *rapid.T, actor string, before, after map[string]modelTask) {
	for id, was := range before {
		is := after[id]
		held := was.State == "active" && was.Owner != ""
		if held && actor != score.Human && actor != was.Owner && (is.State != was.State || is.Owner != was.Owner) {
			t.Fatalf("%s took %+v, which is now %+v", actor, was, is)
		}
	}
	for id, is := range after {
		claimed := is.State == "active" && is.Owner == actor && (before[id].State != "active" || before[id].Owner != actor)
		if claimed && len(is.WaitingOn) > 0 {
			t.Fatalf("%s claimed %+v", actor, is)
		}
	}
}
