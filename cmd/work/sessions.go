package work

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/repo/project"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term/confine"
)

// This file has what it takes to start an agent, alone or in a team.

// A prompt must fit a record, however it is escaped.
const (
	MaxPrompt     = 256 << 10
	PromptTooLong = "a prompt can have at most 256 KiB: put the rest in a file, and tell the agent to read it"
)

// NeedsShell reports whether a command line is more than a program and its arguments.
func NeedsShell(line string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return strings.ContainsAny(strings.TrimSpace(line), "|&;<>()$`*?~#\n") || strings.Contains(first, "=") || first == "exec"
}

// Argv returns the words that run a command line.
func Argv(line string) ([]string, error) {
	if NeedsShell(line) {
		return []string{"sh", "-c", line}, nil
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fmt.Errorf("cannot read the command: %w", err)
	}
	return words, nil
}

// CanRun looks for a program as a pane will that the caller starts in dir.
func (s *Service) CanRun(by Caller, dir, program string) bool {
	folders := filepath.SplitList(by.Getenv("PATH"))
	if strings.Contains(program, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, program)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(project.Resolve(s.Home, path)); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			return true
		}
	}
	return program == "rt" // every pane has it
}

func (s *Service) sessions() []agent.Session {
	if s.Agents == nil {
		return nil
	}
	return s.Agents.List()
}

// hasPane reports whether a session runs, or can come back.
func (s *Service) hasPane(session agent.Session) bool {
	pane := s.Mux.Pane(session.ShellID)
	return session.Live() || pane != nil && !pane.Info().Closed
}

// InUse reports whether a session runs, can come back, or has mail that waits for its name.
func (s *Service) InUse(session agent.Session) bool { return session.Unread > 0 || s.hasPane(session) }

// nameIsFree reports whether Ragtime may choose a name for a new session.
func (s *Service) nameIsFree(name string) bool {
	session, known := s.Agents.Get(name)
	return mux.CheckName(name) == nil && (!known || !s.InUse(session))
}

// PaneIn returns a pane that works in a directory, or will when it is resumed.
func (s *Service) PaneIn(dir string) *mux.Pane {
	panes := s.Mux.Panes()
	at := slices.IndexFunc(panes, func(pane *mux.Pane) bool {
		info := pane.Info()
		return !info.Closed && (confine.Within(info.Dir, dir) || confine.Within(info.Cwd, dir))
	})
	if at < 0 {
		return nil
	}
	return panes[at]
}

// promptID is that of the message that has an agent's first prompt.
const promptID = "first-prompt"

// SendPrompt makes the first prompt a message, which waits until the agent can take it whole.
func (s *Service) SendPrompt(from score.Actor, pane *mux.Pane, prompt string) error {
	path := "messages/" + pane.Name() + "/inbox/" + promptID + ".json"
	body, _ := json.Marshal(map[string]string{"text": prompt}) // strings cannot fail
	if _, err := s.Score.Stat(path); err == nil {              // an earlier start never read it
		_ = s.Score.Remove(from, path) // or has just now
	}
	if err := s.Score.WriteFile(from, path, body); err != nil && pane.Info().State == mux.Running {
		return fmt.Errorf("it runs, but without its prompt or any task: %w", err)
	}
	return nil
}

// PromptOf returns the first prompt of the agent with that name, or "" if it had none or that is no longer kept.
func (s *Service) PromptOf(name string) string {
	r, _ := s.Score.Get(score.Key{Table: "messages", Scope: name, ID: promptID}) // it is only for show
	return r.Body().Text("text")
}
