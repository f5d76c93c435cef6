package team

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term"
)

// Solo is one agent, outside any team, that starts on a prompt.
type Solo struct {
	Prompt   string
	Name     string // if empty, it comes from the prompt
	Run      string // a command line, as in the team file
	Worktree bool
	Place    mux.Placement `json:"-"`
}

// New starts the agent in the caller's directory, or at the same place in a new worktree.
func New(call *command.Call, solo Solo) (pane *mux.Pane, err error) {
	solo.Prompt = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(solo.Prompt, "\ufeff"), "\r\n", "\n"))
	if len(solo.Prompt) > maxPrompt {
		return nil, fmt.Errorf("a prompt can have at most %d KiB: put the rest in a file, and tell the agent to read it", maxPrompt>>10)
	}
	if solo.Name != "" {
		if err := mux.CheckName(solo.Name); err != nil {
			return nil, err
		} else if !nameIsFree(call.App, solo.Name) {
			return nil, fmt.Errorf("a session has the name %s: choose another, or end it with `rt sh kill %[1]s`", solo.Name)
		}
	}
	spec := mux.Spec{Name: solo.Name, Dir: call.Caller.Cwd, Env: call.Caller.Env, Place: solo.Place}
	if (run{line: solo.Run}).needsShell() {
		spec.Argv = []string{"sh", "-c", solo.Run}
	} else if spec.Argv, err = shellquote.Split(solo.Run); err != nil {
		return nil, fmt.Errorf("cannot read the command: %w", err)
	} else if len(spec.Argv) == 0 {
		return nil, errors.New("no agent CLI is installed: install one, or name a command with --run")
	}
	if solo.Worktree {
		pane, err = solo.startInWorktree(call, spec)
	} else {
		for n := 1; solo.Prompt != "" && !nameIsFree(call.App, spec.Name); n++ {
			spec.Name = solo.numbered(n)
		}
		pane, err = call.App.Mux.Spawn(spec)
	}
	if err == nil && solo.Prompt != "" {
		err = sendPrompt(call, pane, solo.Prompt)
	}
	return pane, err
}

func (solo Solo) startInWorktree(call *command.Call, spec mux.Spec) (*mux.Pane, error) {
	if project.At(call.Home, spec.Dir).Top == "" {
		return nil, fmt.Errorf("%s is in no git repository, so there can be no worktree: go to one, or add --no-worktree", spec.Dir)
	}
	s, err := siteAt(call, spec.Dir)
	if err != nil {
		return nil, err
	}
	if program := spec.Argv[0]; !strings.Contains(program, "/") && !s.CanRun(program) { // before a setup that may take minutes
		return nil, fmt.Errorf("cannot find a program %q to run: install it, or give its path", program)
	}
	setup, err := s.projectSetup()
	if err != nil {
		return nil, err
	}
	title, _, _ := strings.Cut(solo.Prompt, "\n")
	var tree *worktree.Tree
	if solo.Name == "" {
		tree, err = s.makeNumbered(solo.numbered, term.Summary(title), setup)
	} else if tree, err = s.repo.Make(s.Context, solo.Name, term.Summary(title), setup); errors.Is(err, worktree.ErrTaken) {
		err = fmt.Errorf("%s has a worktree or a branch from before: see `rt diff %[1]s`, and land or discard it, or choose another name", solo.Name)
	}
	if err != nil {
		return nil, err
	}
	spec.Name = tree.Name
	return s.spawnIn(tree, spec)
}

// projectSetup opens the repository, and returns the setup that the team file has for any new worktree.
func (s *site) projectSetup() (worktree.Setup, error) {
	if _, err := s.worktrees(); err != nil {
		return worktree.Setup{}, err
	}
	script, err := s.setupScript()
	return s.soloSetup(script), err
}

func (solo Solo) numbered(n int) string {
	name := NameFor(solo.Prompt)
	switch {
	case name == "":
		return fmt.Sprint("work-", n)
	case n > 1:
		return fmt.Sprint(name, "-", n)
	}
	return name
}

// NameFor makes a short name of a prompt's first telling words, all from one line, or "" if it has none.
func NameFor(prompt string) string {
	for line := range strings.Lines(prompt) {
		if name := nameForLine(line); name != "" {
			return name
		}
	}
	return ""
}

func nameForLine(line string) string {
	const mostWords, mostBytes = 3, 24
	filler := strings.Fields("a an the to of in on at for with and or is are be it its this that my our i we you please can could would should s t")
	var words []string
	size := 0
	for _, word := range score.Words(line) {
		if slices.Contains(filler, word) {
			continue
		}
		if size += len(word) + 1; len(words) == mostWords || len(words) > 0 && size > mostBytes+1 {
			break
		}
		words = append(words, strings.ToValidUTF8(word[:min(len(word), mostBytes)], ""))
	}
	return strings.Join(words, "-")
}
