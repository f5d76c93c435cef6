package verbs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/colorprofile"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/check"
	"ragtime/cmd/work/queue"
	"ragtime/rules"
	"ragtime/term"
	"ragtime/tui/keymap"
)

func init() {
	declare(command.Spec{
		Name: "doctor", Summary: "Check FUSE, the terminal, the settings, the rules, git and each agent CLI", Where: command.Local,
		Help: "It says how to mend what it finds, and exits with 1 if anything failed. A missing agent CLI gets only a note.",
	}, doctor)
}

type verdict string

const (
	verdictOK     verdict = "ok"
	verdictNote   verdict = "note"
	verdictFailed verdict = "FAILED"
)

type finding struct {
	Check   string  `json:"check"`
	Verdict verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

func doctor(call *command.Call, args command.Query) error {
	findings := slices.Concat(checkServer(call), checkTerminal(call.Caller), checkSettings(call), checkRules(call), checkGit(call),
		checkConfinement(call), checkAgentCLIs(call))
	if args.JSON {
		if err := call.PrintJSON(findings); err != nil {
			return err
		}
	} else {
		for _, f := range findings {
			call.Printf("%-7s %-9s %s\n", f.Verdict, f.Check, term.SafeLine(f.Detail))
		}
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.Verdict == verdictFailed }) {
		return &command.Exit{Code: 1}
	}
	return nil
}

func checkServer(call *command.Call) []finding {
	s, err := askStatus(call.Context, call.Home, false)
	server := finding{"server", verdictOK, fmt.Sprintf("running in %s, pid %d", call.Home, s.PID)}
	pid, kept := call.Home.Keeper()
	switch {
	case errors.Is(err, client.ErrNoServer):
		server.Detail = fmt.Sprintf("not running in %s; `rt` starts it", call.Home)
		s, err = trialStatus(call.Context)
		if kept {
			server.Verdict = verdictFailed
			server.Detail = fmt.Sprintf("could not start, but your panes still run, held by process %d; `rt restart` tries again, and says why it fails", pid)
		}
	case err == nil && s.Version != app.Version() && !kept:
		server.Verdict, server.Detail = verdictNote, fmt.Sprintf("runs %s and this rt is %s; %s", s.Version, app.Version(), app.Unkept)
	case err == nil && s.Version != app.Version():
		server.Verdict = verdictNote
		server.Detail = fmt.Sprintf("runs %s and this rt is %s; `rt restart` moves to this one, and ends no pane", s.Version, app.Version())
	case err == nil && call.Home.Outdated():
		server.Verdict, server.Detail = verdictNote, app.Outdated
	}
	switch {
	case err != nil:
		return []finding{{"server", verdictFailed, err.Error()}}
	case !s.Mounted:
		return []finding{server, {"FUSE", verdictFailed, s.MountError}}
	}
	return []finding{server, {"FUSE", verdictOK, "the tree mounts"}}
}

func askStatus(ctx context.Context, h home.Home, start bool) (s serverStatus, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var out strings.Builder
	if err := client.Run(ctx, h, client.Request{Words: []string{"server-status", "--json"}, Start: start, Stdout: &out}); err != nil {
		return s, err
	}
	return s, json.Unmarshal([]byte(out.String()), &s)
}

// trialStatus tries a server in a throwaway home, since only mounting shows that mounting works.
func trialStatus(ctx context.Context) (serverStatus, error) {
	dir, err := os.MkdirTemp("", "rt-doctor")
	if err != nil {
		return serverStatus{}, err
	}
	defer os.RemoveAll(dir)
	defer func() { _ = client.Stop(home.Home(dir)) }()
	return askStatus(ctx, home.Home(dir), true)
}

func checkTerminal(caller command.Caller) []finding {
	name := caller.Getenv("TERM")
	if name == "" || name == "dumb" {
		return []finding{{"terminal", verdictNote, fmt.Sprintf("TERM is %q, which cannot show the UI; attach from a terminal that sets it, as to xterm-256color", name)}}
	}
	findings := []finding{{"terminal", verdictOK, fmt.Sprintf("%s, colours: %s", name, colorprofile.Env(caller.Env))}}
	locale := caller.Getenv("LANG")
	for _, stronger := range []string{"LC_CTYPE", "LC_ALL"} {
		if value := caller.Getenv(stronger); value != "" {
			locale = value
		}
	}
	if !regexp.MustCompile(`(?i)utf-?8`).MatchString(locale) {
		findings = append(findings, finding{"terminal", verdictNote, "the locale is not UTF-8, so programs in panes may misdraw; export LANG=C.UTF-8"})
	}
	if caller.Getenv("TMUX") != "" {
		findings = append(findings, finding{"terminal", verdictNote,
			"tmux takes ctrl-b first: press it twice, or set `prefix` in config.yaml. Shift+Enter and copying need its extended-keys and set-clipboard on"})
	}
	return findings
}

func loadSettings(call *command.Call) (*config.Config, error) {
	return config.Load(call.Home.Config(), keymap.Check(call.Commands))
}

func checkSettings(call *command.Call) []finding {
	settings, err := loadSettings(call)
	if err != nil {
		return []finding{{"settings", verdictFailed, err.Error()}}
	}
	if shell := settings.ShellArgv(); len(shell) > 0 {
		if _, err := exec.LookPath(shell[0]); err != nil {
			return []finding{{"settings", verdictFailed, fmt.Sprintf("no pane can start: %v; change `shell` in %s", err, call.Home.Config())}}
		}
	}
	return []finding{{"settings", verdictOK, "no mistakes"}}
}

func checkRules(call *command.Call) (findings []finding) {
	checker := rules.NewChecker(queue.StepJSON)
	if err := addOwnRules(checker, call); err != nil {
		findings = append(findings, finding{"rules", verdictFailed, err.Error()})
	}
	checked := checker.Check()
	for _, rule := range checked {
		if rule.Problem != "" {
			findings = append(findings, finding{"rules", verdictFailed, rule.Problem})
		}
	}
	if findings == nil {
		return []finding{{"rules", verdictOK, fmt.Sprintf("%d of your own, no mistakes", len(checked))}}
	}
	return findings
}

// checkConfinement gives only a note, since all but checks work without it.
func checkConfinement(call *command.Call) []finding {
	switch gaps, err := check.Confinement(call.Context); {
	case err != nil:
		return []finding{{"checks", verdictNote, err.Error()}}
	case len(gaps) > 0:
		return []finding{{"checks", verdictNote, "are confined, but on this kernel they can still " + strings.Join(gaps, ", and ")}}
	}
	return []finding{{"checks", verdictOK, "are confined"}}
}

func checkGit(call *command.Call) []finding {
	version, err := git.Version(call.Context)
	switch {
	case err == nil:
		return []finding{{"git", verdictOK, version}}
	case version == "": // all else works without it
		return []finding{{"git", verdictNote, err.Error()}}
	}
	return []finding{{"git", verdictFailed, err.Error()}}
}
