package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

type fields = map[string]any

type hook struct {
	Command     string
	AsyncRewake bool
}

type hooks struct {
	byEvent      map[string][]hook
	statusLine   string
	conversation string
	wake         chan<- string // nil to ignore background hooks
}

func loadHooks(files ...string) *hooks {
	h := &hooks{byEvent: map[string][]hook{}}
	for _, file := range files {
		var settings struct {
			Hooks      map[string][]struct{ Hooks []hook }
			StatusLine struct{ Command string }
		}
		if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &settings) != nil {
			continue
		}
		for event, groups := range settings.Hooks {
			for _, group := range groups {
				h.byEvent[event] = append(h.byEvent[event], group.Hooks...)
			}
		}
		if settings.StatusLine.Command != "" {
			h.statusLine = settings.StatusLine.Command
		}
	}
	return h
}

type answer struct {
	Decision, Reason string
	specific
}

type specific struct {
	Context          string                    `json:"additionalContext"`
	Permission       string                    `json:"permissionDecision"`
	PermissionReason string                    `json:"permissionDecisionReason"`
	Verdict          struct{ Behavior string } `json:"decision"`
}

func (h *hooks) input(more fields) string {
	cwd, _ := os.Getwd()
	input := fields{"session_id": h.conversation, "cwd": cwd}
	maps.Copy(input, more)
	data, _ := json.Marshal(input)
	return string(data)
}

// fire runs an event's hooks and merges their answers.
func (h *hooks) fire(event string, more fields) answer {
	all := fields{"hook_event_name": event}
	maps.Copy(all, more)
	input := h.input(all)
	var merged struct {
		Decision, Reason   string
		HookSpecificOutput specific
	}
	for _, hook := range h.byEvent[event] {
		if !hook.AsyncRewake {
			output, _ := shell(context.Background(), hook.Command, input)
			_ = json.Unmarshal([]byte(output), &merged)
		} else if h.wake != nil {
			go h.wakeFor(hook.Command, input)
		}
	}
	return answer{merged.Decision, merged.Reason, merged.HookSpecificOutput}
}

func (h *hooks) wakeFor(command, input string) {
	output, err := shell(context.Background(), command, input)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 2 {
		h.wake <- output
	}
}

func (h *hooks) reportUsage(figures string) {
	percent, cost, _ := strings.Cut(figures, " ")
	_, _ = shell(context.Background(), h.statusLine, h.input(fields{
		"model":          fields{"id": "stand-in"},
		"context_window": fields{"used_percentage": json.Number(percent)},
		"cost":           fields{"total_cost_usd": json.Number(cost)},
	}))
}

func shell(ctx context.Context, command, input string) (string, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Stdin, cmd.SysProcAttr = strings.NewReader(input), &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}
