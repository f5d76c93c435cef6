package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// user returns a host whose home has these files.
func user(t *testing.T, files map[string]string) (Host, string) {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Host{RT: "/my bin/rt", Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }}, home
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestResumeKeepsFlagsAndDropsThePrompt(t *testing.T) {
	for command, want := range map[string]string{
		"claude --model opus prompt":                  "claude --model opus --resume ID",
		"claude --dangerously-skip-permissions hello": "claude --dangerously-skip-permissions --resume ID",
		"claude -r old --add-dir a b --effort=high":   "claude --add-dir a b --effort=high --resume ID",
		"claude -c -- -prompt":                        "claude --resume ID",
		"claude -p question":                          "",
		"/opt/codex resume old -m x --search hello":   "/opt/codex resume ID -m x --search",
		"codex exec job":                              "",
		"gemini -y -i hello":                          "gemini -y --resume ID",
	} {
		argv := strings.Fields(command)
		if got := strings.Join(Builtin().ByCommand(argv).Resume(argv, "ID"), " "); got != want {
			t.Errorf("%s resumes as %q; want %q", command, got, want)
		}
	}
}

func TestUtilitiesAreNotAgents(t *testing.T) {
	for command, agent := range map[string]bool{
		"claude --version": false, "claude mcp list": false, "codex -c a=b login": false, "vim claude": false,
		"claude --model mcp": true, "claude fix mcp": true,
	} {
		if got := Builtin().ByCommand(strings.Fields(command)) != nil; got != agent {
			t.Errorf("%s: agent is %t", command, got)
		}
	}
}

func TestCodexKeepsTheUsersWritableRootsAndHooks(t *testing.T) {
	host, home := user(t, map[string]string{".codex/config.toml": "\ufeff[sandbox_workspace_write]\r\nwritable_roots = ['/mine']\r\n"})
	args, err := named(t, "codex").Launch(Launch{
		Host: host, Cwd: home, Writable: []string{"/fs/tasks", "/fs/it's"},
		Args: []string{"-c", `hooks.Stop=[{hooks=[{command="own"}]}]`, "resume", "--", "prompt"},
	})
	line := strings.Join(args, " ")
	if err != nil || !strings.HasPrefix(line, "resume -c ") || !strings.HasSuffix(line, " -- prompt") ||
		!slices.Contains(args, `sandbox_workspace_write.writable_roots=['/mine', '/fs/tasks', "/fs/it's"]`) ||
		!strings.Contains(line, `hooks.Stop=[{hooks = [{command = 'own'}]}, {hooks = [{command = "'/my bin/rt' hook --agent codex"`) {
		t.Errorf("got %q, %v", args, err)
	}
}

func TestClaudeKeepsTheUsersSettingsAndNearestStatusLine(t *testing.T) {
	host, home := user(t, map[string]string{
		".claude/settings.json":         `{"statusLine": {"command": "far"}}`,
		"p/.claude/settings.local.json": `{"statusLine": {"command": "near 'one'"}}`,
		"p/mine.json":                   `{"permissions": {"allow": ["Bash(ls)"], "deny": ["Edit"]}}`,
	})
	args, err := named(t, "claude").Launch(Launch{
		Host: host, Cwd: filepath.Join(home, "p"), Scratch: home, Writable: []string{"/fs/tasks"}, Args: []string{"--settings=mine.json", "hello"},
	})
	if err != nil || len(args) != 3 || args[0] != "hello" {
		t.Fatalf("got %q, %v", args, err)
	}
	s, err := readSettings(args[2])
	if err != nil {
		t.Fatal(err)
	}
	if s.text("/permissions/allow/0") != "Bash(ls)" || s.text("/permissions/deny/0") != "Edit" ||
		s.text("/permissions/allow/2") != "Edit(//fs/tasks/**)" || claudeUnwrap(named(t, "claude"), s.text(statusCommand)) != "near 'one'" {
		t.Errorf("the settings are %s", s)
	}
}

func TestSetupCanBeRepeatedAndUndoneToTheByte(t *testing.T) {
	const full = `{
    "model": "opus", // mine
    "big": 12345678901234567890,
    "statusLine": {"type": "command", "command": "echo \"it's\" \u00e9 | head && true", "padding": 0},
    "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]}
}
`
	for _, original := range []string{full, "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"), "{}", `{"a":1}`, "{\n  \"a\": [1]\n}\n"} {
		for cli, file := range map[string]string{"claude": ".claude/settings.json", "codex": ".codex/hooks.json"} {
			h := named(t, cli)
			host, _ := user(t, map[string]string{file: original})
			path, err := h.Setup(host)
			if err != nil || !h.IsSetUp(host) {
				t.Fatalf("%s: %v", cli, err)
			}
			once := read(t, path)
			if _, err := h.Setup(host); err != nil || strings.Count(read(t, path), "--agent") != strings.Count(once, "--agent") {
				t.Errorf("a second set-up gave %v and\n%s", err, read(t, path))
			}
			want := strings.ReplaceAll(original, `\u00e9`, "é") // the status line's command is spelt anew
			if _, err := h.RemoveSetup(host); err != nil || read(t, path) != want && read(t, path) != original {
				t.Errorf("%s: removal gave %v and\n%q; want\n%q", cli, err, read(t, path), original)
			}
		}
	}
}

func TestSetupLeavesABrokenFileAlone(t *testing.T) {
	for content, cause := range map[string]string{`{"a": `: "line 1", `[]`: "must hold a JSON object", `{"hooks": {"Stop": 1}}`: "hooks.Stop must be a list"} {
		host, home := user(t, map[string]string{".claude/settings.json": content})
		_, err := named(t, "claude").Setup(host)
		if err == nil || !strings.Contains(err.Error(), cause) || read(t, filepath.Join(home, ".claude/settings.json")) != content {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestSetupWritesThroughALink(t *testing.T) {
	host, home := user(t, map[string]string{"dotfiles/hooks.json": "{}", ".codex/config.toml": ""})
	if err := os.Symlink("../dotfiles/hooks.json", filepath.Join(home, ".codex/hooks.json")); err != nil {
		t.Fatal(err)
	}
	if _, err := named(t, "codex").Setup(host); err != nil || !strings.Contains(read(t, filepath.Join(home, "dotfiles/hooks.json")), "--agent codex") {
		t.Errorf("the linked file was not edited: %v", err)
	}
}

func TestGeminisExtensionComesAndGoes(t *testing.T) {
	host, home := user(t, nil)
	h := named(t, "gemini")
	if _, err := h.Setup(host); err != nil || !h.IsSetUp(host) {
		t.Fatal(err)
	}
	_, err := h.RemoveSetup(host)
	if left, _ := os.ReadDir(filepath.Join(home, ".gemini", "extensions")); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestAShortFlagWithItsValueJoinedDoesNotTakeThePrompt(t *testing.T) {
	got := named(t, "codex").Resume([]string{"codex", "-sread-only", "delete it all"}, "ID")
	if want := []string{"codex", "resume", "ID", "-sread-only"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}
