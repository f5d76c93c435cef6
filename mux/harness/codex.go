package harness

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

var _ = register(&Harness{
	Name:         "codex",
	Program:      "codex",
	Tested:       "0.169.0",
	TextLimit:    9500,
	MaxContinues: 50,
	EnterDelay:   250 * time.Millisecond,
	hooks: []hookSpec{
		{"SessionStart", SessionStart, true},
		{"UserPromptSubmit", PromptSubmit, true},
		{"PreToolUse", PreToolUse, true},
		{"PermissionRequest", PermissionRequest, false},
		{"PostToolUse", PostToolUse, true},
		{"Stop", Stop, true},
		{"Interrupt", Interrupt, false},
		{"SubagentStop", SubagentStop, false},
		{"SessionEnd", SessionEnd, false},
	},
	syntax: syntax{
		switches: []string{
			"--all", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust",
			"--last", "--no-alt-screen", "--no-daemon", "--oss", "--search", "--strict-config", "--worktree", "--yolo",
		},
		variadic: []string{"-i", "--image"},
		once:     []string{"--all", "--last", "-i", "--image", "--worktree"},
		headless: []string{"exec", "e", "review"},
		utility: []string{
			"-h", "--help", "-V", "--version", "--remote", "a", "agents", "app-server", "apply", "archive", "cloud",
			"completion", "debug", "delete", "doctor", "exec-server", "features", "help", "login", "logout", "mcp",
			"migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control", "sandbox", "unarchive", "update",
		},
	},
	answer:   codexAnswer,
	look:     codexLook,
	activity: codexActivity,
	launch:   codexLaunch,
	resume:   func(flags []string, id string) []string { return append([]string{"resume", id}, flags...) },
	setup:    installer{file: func(o Host) string { return filepath.Join(codexHome(o), "hooks.json") }},
})

func codexAnswer(k Hook, r Reply) *answer {
	switch {
	case k.Event == PermissionRequest:
		return decidePermission(k, r)
	case k.Event == PreToolUse && r.Decision == Ask:
		// Codex cannot be made to ask, and to let the tool run would ignore the rule.
		r.Reason = "the user must approve this first: " + r.Reason
		return decideTool(k, "deny", r)
	case k.Event == PreToolUse && r.Decision == Deny:
		return decideTool(k, "deny", r)
	case k.Event == Stop && r.Text != "",
		r.Decision == Deny && slices.Contains([]Event{PromptSubmit, PostToolUse, Stop, SubagentStop}, k.Event):
		return block("block", r)
	}
	return addContext(k, r)
}

var codexDialog = pattern(`(?m)^› \d+\. |(?i)enter (to )?(confirm|continue|select)`)

// codexLook relies on the cursor, which shows only in the prompt.
func codexLook(s Screen) Look {
	top := s.above(func(line string) bool { return strings.HasPrefix(line, "›") || strings.HasPrefix(line, "!") })
	switch {
	case !s.Cursor.Visible || top < 0:
		return s.dialogIf(codexDialog())
	case top == s.Cursor.Y && s.Cursor.X == 2 && s.line(top)[0] != '!' && s.placeholder():
		return Empty
	}
	return Draft
}

func codexActivity(s Screen) Activity {
	if strings.HasPrefix(s.Title, "[") && strings.Contains(s.Title, "] Action Required") {
		return Blocked
	}
	return Silent
}

func codexHome(o Host) string { return o.dir("CODEX_HOME", ".codex") }

// codexLaunch grants the tree through writable_roots, which a read-only
// sandbox ignores. With --add-dir it would refuse to start.
func codexLaunch(h *Harness, l Launch) ([]string, error) {
	const rootsKey = "sandbox_workspace_write.writable_roots"
	parsed := h.syntax.parse(l.Args)
	overrides := parsed.values("-c", "--config")
	if !h.IsSetUp(l.Host) {
		group := map[string]any{"hooks": []any{map[string]any{"type": "command", "command": h.command(l.Host, "hook")}}}
		for _, spec := range h.hooks {
			overrides = extendOverride(overrides, "hooks."+spec.native, nil, group)
		}
	}
	roots := codexWritableRoots(parsed, l)
	for _, dir := range l.Writable {
		overrides = extendOverride(overrides, rootsKey, roots, dir)
	}
	// Overrides after a subcommand hide those before it, so all go last.
	var flags []string
	for _, override := range overrides {
		flags = append(flags, "-c", override)
	}
	return parsed.without("-c", "--config").with(flags...), nil
}

// codexWritableRoots returns the user's own list, which an override would replace.
func codexWritableRoots(parsed args, l Launch) []any {
	files := []string{"config.toml"}
	for _, profile := range parsed.values("-p", "--profile") {
		files = append(files, profile+".config.toml")
	}
	var config struct {
		Sandbox struct {
			Roots []any `toml:"writable_roots"`
		} `toml:"sandbox_workspace_write"`
	}
	for _, file := range files {
		// A file that is broken is left for Codex to report.
		if data, err := os.ReadFile(filepath.Join(codexHome(l.Host), file)); err == nil {
			_ = toml.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &config)
		}
	}
	return config.Sandbox.Roots
}

// extendOverride appends an item to the list that the overrides give for a
// key or, if they give none, to base.
func extendOverride(overrides []string, key string, base []any, item any) []string {
	list := struct{ V []any }{slices.Clone(base)}
	overrides = slices.DeleteFunc(overrides, func(override string) bool {
		name, value, _ := strings.Cut(override, "=")
		return strings.TrimSpace(name) == key && toml.Unmarshal([]byte("V="+value), &list) == nil
	})
	list.V = append(list.V, item)
	var out strings.Builder
	_ = toml.NewEncoder(&out).SetTablesInline(true).Encode(list) // it came from TOML
	return append(overrides, key+"="+strings.TrimSpace(strings.TrimPrefix(out.String(), "V = ")))
}
