package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func init() {
	suites["agents"] = benchAgents
	roles["prompt"] = promptRole
}

const benchHookRule = `name: bench
match: {event: pre-tool-use, tool: Bash}
actions:
  - type: starlark
    script: |
      if "rm -rf" in event.tool_input["command"]:
          response.deny("not that")
`

// agentBench is a server with a rule on tool calls, and a taught CLI.
type agentBench struct {
	*bench
	home string
}

func benchAgents(b *bench) error {
	a := agentBench{b, filepath.Join(b.dir, "home")}
	for path, content := range map[string]string{
		"home/rules/bench.yaml": benchHookRule,
		"home/config.yaml":      "agents: {" + filepath.Base(b.self) + ": {empty_prompt: '^>$'}}\n",
		"empty/main.go":         "package main\n\nfunc main() {}\n",
	} {
		path = filepath.Join(b.dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	if out, err := a.command(b.rt, "start").CombinedOutput(); err != nil {
		return fmt.Errorf("rt start: %w: %s", err, out)
	}
	defer func() { _ = a.command(b.rt, "stop").Run() }()
	if err := a.delivery(); err != nil {
		return err
	}
	return a.hook()
}

func (a agentBench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = a.dir, []string{"RAGTIME_HOME=" + a.home, "HOME=" + a.dir, "PATH=/usr/bin:/bin"}
	return cmd
}

// hook times whole calls, in turn with an empty Go program that is given the same input.
func (a agentBench) hook() error {
	empty := filepath.Join(a.dir, "empty", "empty")
	if out, err := exec.Command("go", "build", "-o", empty, filepath.Join(a.dir, "empty", "main.go")).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w: %s", err, out)
	}
	return errors.Join(a.timeHook(empty, 100, 5), a.timeHook(empty, 100_000, 0))
}

func (a agentBench) timeHook(empty string, size int, atMost float64) error {
	input := `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -rf` + strings.Repeat(" some/file", size/10) + `"}}`
	timed := func(program string) (float64, string, error) {
		cmd := a.command(program, "hook", "--agent", "claude")
		cmd.Stdin = strings.NewReader(input)
		start := time.Now()
		out, err := cmd.Output()
		return time.Since(start).Seconds() * 1000, string(out), err
	}
	var ours, peer []float64
	for range a.scaled(500) {
		ms, answer, err := timed(a.rt)
		if err != nil || !strings.Contains(answer, "not that") {
			return fmt.Errorf("the hook answered %q (%w)", answer, err)
		}
		ours = append(ours, ms)
		if ms, _, err = timed(empty); err != nil {
			return err
		}
		peer = append(peer, ms)
	}
	result{
		what: fmt.Sprintf("`rt hook` with a matching rule, on a command of %d bytes", size), unit: "ms", ours: median(ours),
		peerName: "an empty Go program", peer: median(peer), atMost: atMost,
	}.print()
	return nil
}
