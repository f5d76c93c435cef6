// Package team starts and stops the agents of a project's team file, and puts
// the task commands to the rules. What a team does with its tasks is policy,
// and lives in the built-in rules.
package team

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/rules/yamlfile"
)

const maxMembers = 200

// File is a team file.
type File struct {
	Members []Member
	Land    work.Settings

	hasLand bool
	named   string // its path, unless it is the project's own
}

// Member is one agent of a team.
type Member struct {
	Name      string
	Argv      []string
	Prompt    string
	Worktree  bool
	Setup     string
	Dispatch  bool
	BudgetUSD float64
}

// Machine answers what a team file cannot say by itself.
type Machine interface {
	CanRun(program string) bool
	ReportsCost(program string) bool
	// CheckWorktrees says why the project can have no worktrees.
	CheckWorktrees() error
	// CheckTarget says why work cannot land on a branch, or with "" on the default one.
	CheckTarget(branch string) error
}

type entry struct {
	Name      string   `yaml:"name"`
	Count     *int     `yaml:"count"`
	Run       run      `yaml:"run"`
	Prompt    string   `yaml:"prompt"`
	Worktree  bool     `yaml:"worktree"`
	Setup     string   `yaml:"setup" loose:"script"`
	Dispatch  bool     `yaml:"dispatch"`
	BudgetUSD *float64 `yaml:"budget_usd"`
}

// run is a command: a list of words, or a line.
type run struct {
	words []string
	line  string
}

func (r *run) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&r.words) == nil {
		return nil
	}
	return unmarshal(&r.line)
}

// Parse reads a team file. A mistake is a *yamlfile.Error.
func Parse(name string, data []byte, machine Machine) (team File, err error) {
	file, err := yamlfile.Parse(name, data)
	if err != nil {
		return team, err
	}
	var content struct {
		Land   *work.Settings `yaml:"land"`
		Agents []entry        `yaml:"agents"`
	}
	if err := file.Decode(&content); err != nil {
		return team, err
	}
	if team.hasLand = content.Land != nil; team.hasLand {
		team.Land = *content.Land
		if key, cause := team.Land.Mistake(); cause != "" {
			return team, file.Errorf([]string{"land", key}, "%s", cause)
		}
		if file.Has("land", "check") && strings.TrimSpace(team.Land.Check) == "" {
			return team, file.Errorf([]string{"land", "check"}, "check is empty: give the command that must pass, or take the line out to land work unchecked")
		}
		if err := machine.CheckWorktrees(); err != nil {
			return team, file.Errorf([]string{"land", "branch"}, "%v", err)
		}
		if !team.Land.Upstream() {
			if err := machine.CheckTarget(team.Land.Branch); err != nil {
				return team, file.Errorf([]string{"land", "branch"}, "%v", err)
			}
		}
	} else if len(content.Agents) == 0 {
		return team, file.Errorf([]string{"agents"}, "the team is empty: list its `agents`, each with a `name` and what to `run`")
	}
	team.Members, err = membersOf(file, content.Agents, machine)
	team.Land.Setup = cmp.Or(team.Land.Setup, team.memberSetup())
	return team, err
}

// ReadSettings is a work.TeamFileReader.
func ReadSettings(path string, data []byte) (work.FileSettings, error) {
	file, err := Parse(path, data, anyMachine{})
	return work.FileSettings{Settings: file.Land, HasLand: file.hasLand, Setup: cmp.Or(file.memberSetup(), file.Land.Setup)}, err
}

// memberSetup returns that of the first member with one.
func (f File) memberSetup() (script string) {
	for _, m := range f.Members {
		script = cmp.Or(script, m.Setup)
	}
	return script
}

func membersOf(file *yamlfile.File, entries []entry, machine Machine) ([]Member, error) {
	var members []Member
	lines := map[string]int{}
	for i, e := range entries {
		at := func(key string) []string { return []string{"agents", strconv.Itoa(i), key} }
		if key, cause := e.mistake(machine); cause != "" {
			return nil, file.Errorf(at(key), "%s", cause)
		}
		for _, m := range e.members() {
			if err := mux.CheckName(m.Name); err != nil {
				return nil, file.Errorf(at("name"), "%v", err)
			}
			// Names become directories and branches, which some systems fold.
			folded := strings.ToLower(m.Name)
			if line, taken := lines[folded]; taken {
				return nil, file.Errorf(at("name"), "line %d already has an agent named %s: choose another name", line, m.Name)
			}
			lines[folded] = file.Line(at("name")...)
			members = append(members, m)
		}
		if len(members) > maxMembers {
			return nil, file.Errorf(at("count"), "a team can have at most %d agents", maxMembers)
		}
	}
	return members, nil
}

// mistake returns what is wrong with an entry, and under which key.
func (e entry) mistake(machine Machine) (key, cause string) {
	words := e.Run.words
	if words == nil {
		var err error
		if words, err = shellquote.Split(e.Run.line); err != nil && !work.NeedsShell(e.Run.line) {
			return "run", fmt.Sprintf("cannot read the command: %v", err)
		} else if err != nil { // a script's comments may hold any quote
			words = strings.Fields(e.Run.line)
		}
	}
	switch {
	case e.Name == "":
		return "name", "this agent needs a `name`"
	case len(words) == 0:
		return "run", e.Name + " needs a command to `run`, such as claude"
	case e.Count != nil && (*e.Count < 1 || *e.Count > maxMembers):
		return "count", fmt.Sprintf("count must be 1 to %d", maxMembers)
	case len(e.Prompt) > work.MaxPrompt:
		return "prompt", work.PromptTooLong
	case e.Setup != "" && !e.Worktree:
		return "setup", "setup runs once in a new worktree: add `worktree: true`, or take it out"
	case e.BudgetUSD != nil && (!(*e.BudgetUSD > 0) || math.IsInf(*e.BudgetUSD, 0)):
		return "budget_usd", "budget_usd must be more than 0; leave it out for no limit"
	case e.BudgetUSD != nil && !slices.ContainsFunc(words, machine.ReportsCost):
		return "budget_usd", words[0] + " reports no cost, so a budget could not be kept: take budget_usd out"
	}
	if cause := work.ScriptMistake(e.Setup); cause != "" {
		return "setup", cause
	}
	if e.Worktree {
		if err := machine.CheckWorktrees(); err != nil {
			return "worktree", err.Error()
		}
		if err := worktree.CheckName(e.members()[0].Name); err != nil {
			return "name", err.Error()
		}
	}
	madeBySetup := e.Setup != "" && strings.Contains(words[0], "/")
	if !work.NeedsShell(e.Run.line) && !madeBySetup && !machine.CanRun(words[0]) {
		return "run", fmt.Sprintf("cannot find a program %q to run: install it, or give its path", words[0])
	}
	return "", ""
}

func (e entry) members() []Member {
	m := Member{Name: e.Name, Argv: e.Run.words, Prompt: e.Prompt, Worktree: e.Worktree, Setup: e.Setup, Dispatch: e.Dispatch}
	if m.Argv == nil {
		m.Argv, _ = work.Argv(e.Run.line) // mistake has seen it split
	}
	if e.BudgetUSD != nil {
		m.BudgetUSD = *e.BudgetUSD
	}
	if e.Count == nil {
		return []Member{m}
	}
	members := make([]Member, *e.Count)
	for i := range members {
		members[i] = m
		members[i].Name = fmt.Sprintf("%s-%d", e.Name, i+1)
	}
	return members
}
