package jobs

import (
	"encoding/json"
	"time"

	"ragtime/score"
	"ragtime/score/store"
)

// row is what a job's effect keeps besides its id and project.
type row struct {
	Command []string      `json:"command"`
	Dir     string        `json:"cwd"`
	Queue   string        `json:"queue,omitempty"`
	Env     []string      `json:"env,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
}

// Effect is a job as a rule stores it.
func Effect(id string, s Spec) score.Effect {
	args := asObject(row{s.Command, s.Dir, s.Queue, s.Env, s.Timeout})
	args["data"] = s.Data
	return score.Effect{Kind: score.Job, Target: id, Project: s.Project, Args: args}
}

// SpecOf is the reverse of Effect.
func SpecOf(e score.Effect) Spec {
	var r row
	data, _ := json.Marshal(e.Args) // Effect made them
	_ = json.Unmarshal(data, &r)
	return Spec{
		Command: r.Command, Dir: r.Dir, Queue: r.Queue, Env: r.Env, Timeout: r.Timeout,
		Project: e.Project, Rule: e.Rule, Data: e.Args["data"],
	}
}

// ExitEvent tells the rules a job's result, and settles its effect.
func ExitEvent(e score.Effect, r Result) score.Event {
	job := asObject(r)
	job["output"] = r.Output
	return score.Event{
		Type: EventExit, Actor: score.Actor{Name: Actor}, Project: r.Project, Cwd: r.Dir,
		Extra: score.Object{"job": map[string]any(job)}, Settles: []int64{e.ID},
	}
}

func asObject(v any) score.Object {
	data, _ := json.Marshal(v) // all of it is JSON
	object, _ := store.Decode(data)
	return object
}
