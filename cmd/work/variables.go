package work

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/term/confine"
)

// variableBlobs starts the name of the blob that says which variables a project was given. The rest is its id.
const variableBlobs = "variables/"

// Keeper holds bytes through restarts and crashes, in memory alone.
type Keeper interface {
	Remember(name string, note []byte)
	Recall(name string) []byte
}

// UseEnv has the project's git, setup and check run with the human's variables, until `rt stop`.
// Their names are stored, and their values never: the keeper holds those.
func (p *Project) UseEnv(env []string) error {
	if env = forProject(env); len(env) == 0 { // the caller has no shell behind it
		return nil
	}
	data, _ := json.Marshal(p.traces(env)) // plain fields cannot fail
	stored, err := p.service.Score.Blob(variableBlobs + p.ID)
	if err == nil && !bytes.Equal(stored, data) {
		err = p.service.Score.SetBlob(variableBlobs+p.ID, data)
	}
	if err != nil {
		return err
	}
	changed := !slices.Equal(env, p.Env())
	if p.env.Store(&env); changed && p.service.Keeper != nil {
		p.service.Keeper.Remember(variableBlobs+p.ID, []byte(strings.Join(env, "\x00")))
	}
	return nil
}

// recallEnv takes up the variables that the last server had.
func (p *Project) recallEnv() {
	if p.service.Keeper == nil {
		return
	}
	if note := p.service.Keeper.Recall(variableBlobs + p.ID); note != nil {
		p.env.Store(new(strings.Split(string(note), "\x00")))
	}
}

func forProject(env []string) []string {
	return slices.DeleteFunc(git.WithoutRepoVars(env), func(entry string) bool { return strings.HasPrefix(entry, "RAGTIME_") })
}

// Env returns the variables that UseEnv has given since the last `rt stop`, or nil.
func (p *Project) Env() []string {
	if env := p.env.Load(); env != nil {
		return *env
	}
	return nil
}

// GivenEnv returns the variables that UseEnv last gave. If that was before a stop, the values are
// those that this server was started with, and lost names the variables that it lacks or has other values for.
func (p *Project) GivenEnv() (env, lost []string, err error) {
	if env := p.Env(); env != nil {
		return env, nil, nil
	}
	env = forProject(p.service.Env)
	stored, err := p.service.Score.Blob(variableBlobs + p.ID)
	if stored == nil || err != nil {
		return env, nil, err
	}
	var given map[string][]string
	if err := json.Unmarshal(stored, &given); err != nil {
		return nil, nil, fmt.Errorf("read the names of the project's variables: %w", err)
	}
	now := p.traces(env)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if slices.ContainsFunc(given[name], func(trace string) bool { return !slices.Contains(now[name], trace) }) {
			lost = append(lost, name)
		}
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return given[name] == nil
	}), lost, nil
}

// traces has 16 bits of a hash of each variable: enough to see that it has changed, and too few to find its value from.
// PATH has that for each folder, since every shell within a shell adds to it and orders it anew.
func (p *Project) traces(env []string) map[string][]string {
	traces := map[string][]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		parts := []string{value}
		if name == "PATH" {
			parts = slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return confine.Within(dir, string(p.service.Home)) })
		}
		traces[name] = []string{}
		for _, part := range parts {
			traces[name] = append(traces[name], fmt.Sprintf("%.2x", sha256.Sum256([]byte(p.ID+name+"="+part))))
		}
	}
	return traces
}
