package harness_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/agents/clis"
	. "ragtime/mux/harness"
)

// user returns one whose home has these files.
func user(t *testing.T, files map[string]string) (User, string) {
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
	return User{RT: "/my bin/rt", Tree: "/fs", Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }}, home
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
		"env CODEX_HOME=/work codex -m x hello":       "env CODEX_HOME=/work codex resume ID -m x",
		"opencode src --prompt hello -c":              "opencode src --session ID",
		"copilot --yolo -i hello --model m":           "copilot --yolo --model m --resume=ID",
		"qwen -y -i hello":                            "qwen -y --resume ID",
		"qwen -y hello":                               "",
		"pi -nt hello -xt bash @file":                 "pi -nt -xt bash --session ID",
	} {
		argv := strings.Fields(command)
		if got := strings.Join(clis.Builtin().ByCommand(argv).Resume(argv, "ID"), " "); got != want {
			t.Errorf("%s resumes as %q; want %q", command, got, want)
		}
	}
}

func TestUtilitiesAreNotAgents(t *testing.T) {
	for command, agent := range map[string]bool{
		"claude --version": false, "claude mcp list": false, "codex -c a=b login": false, "vim claude": false,
		"claude --model mcp": true, "claude fix mcp": true,
		"codex --cloud": false, "gemini models": false, "copilot svc deploy": false, "env A=1 pi": true, "env -i pi": false,
	} {
		if got := clis.Builtin().ByCommand(strings.Fields(command)) != nil; got != agent {
			t.Errorf("%s: agent is %t", command, got)
		}
	}
}

func TestCodexKeepsTheUsersWritableRootsAndHooks(t *testing.T) {
	u, home := user(t, map[string]string{".codex/config.toml": "\ufeff[sandbox_workspace_write]\r\nwritable_roots = ['/mine']\r\n"})
	start, err := named(t, "codex").Launch(Launch{
		User: u, Cwd: home, Writable: []string{"/fs/tasks", "/fs/it's"},
		Args: []string{"-c", `hooks.Stop=[{hooks=[{command="own"}]}]`, "resume", "--", "prompt"},
	})
	args := start.Args
	line := strings.Join(args, " ")
	if err != nil || !strings.HasPrefix(line, "resume -c ") || !strings.HasSuffix(line, " -- prompt") ||
		!slices.Contains(args, `sandbox_workspace_write.writable_roots=['/mine', '/fs/tasks', "/fs/it's"]`) ||
		!strings.Contains(line, `hooks.Stop=[{hooks = [{command = 'own'}]}, {hooks = [{command = "'/my bin/rt' hook --agent codex"`) {
		t.Errorf("got %q, %v", args, err)
	}
}

func TestClaudeKeepsTheUsersSettingsAndNearestStatusLine(t *testing.T) {
	u, home := user(t, map[string]string{
		".claude/settings.json":         `{"statusLine": {"command": "far"}}`,
		"p/.claude/settings.local.json": `{"statusLine": {"command": "near 'one'"}}`,
		"p/mine.json":                   `{"permissions": {"allow": ["Bash(ls)"], "deny": ["Edit"]}}`,
	})
	start, err := named(t, "claude").Launch(Launch{
		User: u, Cwd: filepath.Join(home, "p"), Dir: home, Writable: []string{"/fs/tasks"}, Args: []string{"--settings=mine.json", "hello"},
	})
	if err != nil || len(start.Args) != 3 || start.Args[0] != "hello" {
		t.Fatalf("got %q, %v", start.Args, err)
	}
	var s struct {
		Permissions struct{ Allow, Deny []string }
		StatusLine  struct{ Command string }
	}
	err = json.Unmarshal([]byte(read(t, start.Args[2])), &s)
	if got := fmt.Sprint(s); err != nil ||
		got != `{{[Bash(ls) Read(//fs/tasks/**) Edit(//fs/tasks/**)] [Edit]} {'/my bin/rt' statusline --agent claude --then 'near '\''one'\'}}` {
		t.Errorf("the settings are %s, %v", got, err)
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
		for cli, file := range map[string]string{"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "qwen": ".qwen/settings.json"} {
			h := named(t, cli)
			u, _ := user(t, map[string]string{file: original})
			path, err := h.SetUp(u)
			if err != nil || !h.IsSetUp(u) {
				t.Fatalf("%s: %v", cli, err)
			}
			once := read(t, path)
			if _, err := h.SetUp(u); err != nil || strings.Count(read(t, path), "--agent") != strings.Count(once, "--agent") {
				t.Errorf("a second set-up gave %v and\n%s", err, read(t, path))
			}
			want := strings.ReplaceAll(original, `\u00e9`, "é") // the status line's command is spelt anew
			if _, err := h.UndoSetUp(u); err != nil || read(t, path) != want && read(t, path) != original {
				t.Errorf("%s: removal gave %v and\n%q; want\n%q", cli, err, read(t, path), original)
			}
		}
	}
}

func TestSetupLeavesABrokenFileAlone(t *testing.T) {
	for content, cause := range map[string]string{`{"a": `: "line 1", `[]`: "must hold a JSON object", `{"hooks": {"Stop": 1}}`: "hooks.Stop must be a list"} {
		u, home := user(t, map[string]string{".claude/settings.json": content})
		_, err := named(t, "claude").SetUp(u)
		if err == nil || !strings.Contains(err.Error(), cause) || read(t, filepath.Join(home, ".claude/settings.json")) != content {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestSetupWritesThroughALink(t *testing.T) {
	u, home := user(t, map[string]string{"dotfiles/hooks.json": "{}", ".codex/config.toml": ""})
	if err := os.Symlink("../dotfiles/hooks.json", filepath.Join(home, ".codex/hooks.json")); err != nil {
		t.Fatal(err)
	}
	if _, err := named(t, "codex").SetUp(u); err != nil || !strings.Contains(read(t, filepath.Join(home, "dotfiles/hooks.json")), "--agent codex") {
		t.Errorf("the linked file was not edited: %v", err)
	}
}

func TestASetupOfRagtimesOwnFilesComesAndGoes(t *testing.T) {
	for cli, folder := range map[string]string{"gemini": ".gemini", "copilot": ".copilot", "opencode": ".config/opencode", "pi": ".pi/agent"} {
		u, home := user(t, map[string]string{folder + "/trustedFolders.json": `{"/mine": "DO_NOT_TRUST"}`})
		h := named(t, cli)
		if file, err := h.SetUp(u); err != nil || !h.IsSetUp(u) || !strings.Contains(read(t, file), "/my bin/rt") {
			t.Fatalf("%s: %s, %v", cli, file, err)
		}
		if start, err := h.Launch(Launch{User: u, Dir: t.TempDir()}); err != nil || len(start.Args)+len(start.Env)+len(start.NoHooks) > 0 {
			t.Errorf("%s is given its hooks twice: %+v, %v", cli, start, err)
		}
		_, err := h.UndoSetUp(u)
		left, _ := os.ReadDir(filepath.Join(home, folder))
		if list := read(t, filepath.Join(home, folder, "trustedFolders.json")); err != nil || len(left) != 1 || list != `{"/mine": "DO_NOT_TRUST"}` {
			t.Errorf("%s: left %v and %s, %v", cli, left, list, err)
		}
	}
}

func TestGeminiIsGivenTheTreeOnlyOnceItWouldNotAsk(t *testing.T) {
	u, _ := user(t, nil)
	h, launch := named(t, "gemini"), Launch{User: u, Writable: []string{"/fs/a", "/fs/b"}}
	if start, _ := h.Launch(launch); len(start.Args) > 0 || !strings.Contains(start.NoHooks, "rt setup gemini") {
		t.Errorf("before the set-up: %+v", start)
	}
	_, err := h.SetUp(u)
	if start, _ := h.Launch(launch); err != nil || !slices.Equal(start.Args, []string{"--include-directories=/fs/a,/fs/b"}) {
		t.Errorf("after it: %+v, %v", start, err)
	}
}

func TestALaunchThatWillHaveNoHooksSaysWhy(t *testing.T) {
	const trusted = "[hooks.state.'/<session-flags>/config.toml:stop:0:0']\ntrusted_hash = 'x'\n"
	for _, c := range []struct{ command, config, want string }{
		{"codex exec job", "", "trust them"},
		{"codex exec job", trusted, ""},
		{"codex exec --dangerously-bypass-hook-trust job", "", ""},
		{"codex", "", ""}, // it asks
		{"claude --bare", "", "without --bare"},
		{"opencode --pure", "", "without --pure"},
	} {
		u, home := user(t, map[string]string{".codex/config.toml": c.config})
		argv := strings.Fields(c.command)
		start, err := named(t, argv[0]).Launch(Launch{User: u, Dir: home, Args: argv[1:]})
		if err != nil || !strings.Contains(start.NoHooks, c.want) || (start.NoHooks == "") != (c.want == "") {
			t.Errorf("%s: got %q, %v; want %q", c.command, start.NoHooks, err, c.want)
		}
	}
}

func TestALaunchKeepsWhatTheUserHasInTheSameVariable(t *testing.T) {
	u, home := user(t, map[string]string{"defaults.json": `{"theirs": 1}`})
	u.Getenv = func(name string) string {
		return map[string]string{
			"HOME": home, "OPENCODE_CONFIG_CONTENT": `{"plugin": ["theirs"]}`, "QWEN_CODE_SYSTEM_DEFAULTS_PATH": home + "/defaults.json",
		}[name]
	}
	start, err := named(t, "opencode").Launch(Launch{User: u, Dir: home + "/a b"})
	if want := `{"plugin":["theirs","file://` + home + `/a%20b/opencode/ragtime.js"]}`; err != nil || start.Env["OPENCODE_CONFIG_CONTENT"] != want {
		t.Errorf("got %v, %v", start.Env, err)
	}
	start, err = named(t, "qwen").Launch(Launch{User: u, Dir: home})
	if copied := read(t, start.Env["QWEN_CODE_SYSTEM_DEFAULTS_PATH"]); err != nil || !strings.Contains(copied, `"theirs": 1`) ||
		!strings.Contains(copied, "--agent qwen") || read(t, home+"/defaults.json") != `{"theirs": 1}` {
		t.Errorf("got %s, %v", copied, err)
	}
}

func TestAnUnknownSwitchDoesNotKeepThePrompt(t *testing.T) {
	h := named(t, "claude")
	for command, want := range map[string]string{
		"claude --new-switch opus --verbose": "claude --new-switch --verbose --resume ID",
		"claude --new-flag value opus":       "claude --new-flag value --resume ID",
		"claude --model opus":                "claude --model opus --resume ID",
	} {
		if got := strings.Join(h.Resume(h.WithoutPrompt(strings.Fields(command), "opus"), "ID"), " "); got != want {
			t.Errorf("%s resumes as %q; want %q", command, got, want)
		}
	}
}

func TestEveryResumeCanBeResumed(t *testing.T) {
	for _, h := range clis.Builtin() {
		argv := []string{h.Program, "--model", "m"}
		once := h.Resume(argv, "ID")
		if h.Resumes(argv) != "" || h.Resumes(once) != "ID" || !slices.Equal(h.Resume(once, "ID"), once) {
			t.Errorf("%q resumes %q, as %q", once, h.Resumes(once), h.Resume(once, "ID"))
		}
	}
}

func TestAShortFlagWithItsValueJoinedDoesNotTakeThePrompt(t *testing.T) {
	got := named(t, "codex").Resume([]string{"codex", "-sread-only", "delete it all"}, "ID")
	if want := []string{"codex", "resume", "ID", "-sread-only"}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestACLIIsFoundBehindItsInterpreter(t *testing.T) {
	for command, want := range map[string]string{
		"/opt/pi --offline":                    "/opt/pi --offline",
		"node --no-warnings /opt/pi --offline": "/opt/pi --offline",
		"/usr/bin/python3.12 -I /opt/pi":       "/opt/pi",
		"sh -c pi":                             "",
		"vim pi":                               "",
		"node /opt/pi --version":               "",
	} {
		h, argv := clis.Builtin().ByProcess(strings.Fields(command))
		if got := strings.Join(argv, " "); (h == nil) != (want == "") || h != nil && got != want {
			t.Errorf("%s: found %t, as %q; want %q", command, h != nil, got, want)
		}
	}
}
