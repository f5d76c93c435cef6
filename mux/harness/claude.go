package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"
)

var _ = register(&Harness{
	Name:          "claude",
	Program:       "claude",
	Tested:        "2.1.328",
	ReportsCost:   true,
	TextLimit:     9500,
	MaxContinues:  7,
	AsksToMove:    true,
	DropsWithTool: true,
	hooks: []hookSpec{
		{"SessionStart", SessionStart, true},
		{"UserPromptSubmit", PromptSubmit, true},
		{"PreToolUse", PreToolUse, true},
		{"PermissionRequest", PermissionRequest, false},
		{"PostToolUse", PostToolUse, true},
		{"PostToolUseFailure", PostToolUse, true},
		{"Notification", Notification, false},
		{"Stop", Stop, true},
		{"StopFailure", Interrupt, false},
		{"SubagentStop", SubagentStop, false},
		{"SessionEnd", SessionEnd, false},
	},
	syntax: syntax{
		switches: []string{
			"--allow-dangerously-skip-permissions", "--ax-screen-reader", "--bare", "--brief", "--chrome", "-c", "--continue",
			"--dangerously-skip-permissions", "--disable-slash-commands", "--exclude-dynamic-system-prompt-sections",
			"--fork-session", "--ide", "--no-chrome", "--no-session-persistence", "-p", "--print", "--restricted",
			"--safe-mode", "--strict-mcp-config", "--tmux", "--verbose",
		},
		variadic: []string{
			"--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--disallowedTools", "--disallowed-tools",
			"--file", "--mcp-config", "--tools",
		},
		once:     []string{"-c", "--continue", "-r", "--resume", "--fork-session", "--from-pr", "--session-id", "--teleport"},
		headless: []string{"-p", "--print", "--input-format", "--output-format"},
		utility: []string{
			"-h", "--help", "-v", "--version", "--bg", "--background", "--cloud", "--desktop", "agents", "attach", "auth",
			"auto-mode", "doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge",
			"respawn", "rm", "setup-token", "stop", "ultrareview", "update", "upgrade",
		},
	},
	answer:   claudeAnswer,
	look:     claudeLook,
	activity: claudeActivity,
	launch:   claudeLaunch,
	resume:   func(flags []string, id string) []string { return append(flags, "--resume", id) },
	setup:    installer{file: claudeSettings, add: claudeSetup, remove: claudeRemove},
	// Some spaces and punctuation outside ASCII also start a mention.
	mentionsAfter: func(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf },
})

func claudeAnswer(k Hook, r Reply) *answer {
	switch {
	case k.Event == PermissionRequest:
		return decidePermission(k, r)
	case k.Event == PreToolUse && r.Decision == Approve:
		return decideTool(k, "allow", r)
	case k.Event == PreToolUse && r.Decision != "":
		return decideTool(k, string(r.Decision), r)
	case r.Decision == Deny && slices.Contains([]Event{PromptSubmit, PostToolUse, Stop, SubagentStop}, k.Event):
		return block("block", r)
	}
	return addContext(k, r)
}

var claudeDialog = pattern(`Esc to cancel|Enter to confirm|Do you want to |❯ \d+\. `)

// claudeLook knows the prompt as the box between two rules that has the cursor in it.
func claudeLook(s Screen) Look {
	const marker = "❯\u00a0"
	isRule := func(line string) bool { return strings.HasPrefix(line, "──") }
	top := s.above(isRule)
	first := s.line(top + 1)
	switch {
	case top < 0 || top == s.Cursor.Y || !strings.HasPrefix(first, marker) && !strings.HasPrefix(first, "!"):
		return s.dialogIf(claudeDialog())
	case s.Cursor.X == 2 && isRule(s.line(top+2)) && (first == marker || first[0] != '!' && s.placeholder()):
		return Empty
	}
	return Draft
}

func claudeActivity(s Screen) Activity {
	switch mark, _ := utf8.DecodeRuneInString(s.Title); mark {
	case '✳':
		return Resting
	case '◐', '◑', '◒', '◓':
		return Busy
	}
	return Silent
}

func claudeSettings(o Host) string {
	return filepath.Join(o.dir("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
}

// claudeLaunch adds to the user's --settings, since only the last one counts.
func claudeLaunch(h *Harness, l Launch) ([]string, error) {
	parsed := h.syntax.parse(l.Args)
	s, err := claudeFlagSettings(parsed, l.Cwd)
	if err != nil {
		return nil, err
	}
	inForce := claudeSettingsInForce(parsed, l)
	if !slices.ContainsFunc(inForce, func(s *settings) bool { return h.calls(s.String(), "hook") }) {
		if err := h.addHooks(l.Host, s); err != nil {
			return nil, err
		}
		if err := claudeAddWaker(h, l.Host, s); err != nil {
			return nil, err
		}
	}
	var theirs string
	for _, source := range append(inForce, s) {
		if command := source.text(statusCommand); command != "" {
			theirs = command
		}
	}
	if err := claudeWrapStatusLine(h, l.Host, s, theirs); err != nil {
		return nil, err
	}
	// Its agent view, one press of the left arrow away, moves the conversation to a
	// daemon. The pane's process lives on as a viewer, and mail for it goes nowhere.
	const noAgentView = "disableAgentView"
	if !slices.ContainsFunc(inForce, func(s *settings) bool { return s.root.Find("/"+noAgentView) != nil }) {
		if _, err := s.ensure(true, noAgentView); err != nil {
			return nil, err
		}
	}
	for _, rule := range claudeGrants(l) {
		if err := s.add(rule, "permissions", "allow"); err != nil {
			return nil, err
		}
	}
	s.root.Standardize()
	path := filepath.Join(l.Scratch, "claude-settings.json")
	return parsed.without("--settings").with("--settings", path), os.WriteFile(path, s.root.Pack(), 0o600)
}

func claudeFlagSettings(parsed args, cwd string) (*settings, error) {
	given := parsed.values("--settings")
	if len(given) == 0 {
		return parseSettings("", nil)
	}
	last := given[len(given)-1]
	if strings.HasPrefix(strings.TrimSpace(last), "{") {
		return parseSettings("--settings", []byte(last))
	}
	if !filepath.IsAbs(last) {
		last = filepath.Join(cwd, last)
	}
	data, err := os.ReadFile(last)
	if err != nil {
		return nil, err
	}
	return parseSettings(last, data)
}

// claudeSettingsInForce returns the files that this launch reads, weakest
// first. One that is broken is left for Claude Code to report.
func claudeSettingsInForce(parsed args, l Launch) []*settings {
	sources := "user,project,local"
	if given := parsed.values("--setting-sources", "--restricted"); len(given) > 0 {
		sources = given[len(given)-1]
	}
	var found []*settings
	for _, file := range [][2]string{
		{"user", claudeSettings(l.Host)},
		{"project", filepath.Join(l.Cwd, ".claude", "settings.json")},
		{"local", filepath.Join(l.Cwd, ".claude", "settings.local.json")},
	} {
		if s, err := readSettings(file[1]); err == nil && strings.Contains(sources, file[0]) {
			found = append(found, s)
		}
	}
	return found
}

// claudeGrants spells absolute paths as Claude Code does, with two slashes.
func claudeGrants(l Launch) []string {
	var rules []string
	for _, file := range l.Readable {
		rules = append(rules, "Read(/"+file+")")
	}
	for _, dir := range l.Writable {
		rules = append(rules, "Read(/"+dir+"/**)", "Edit(/"+dir+"/**)")
	}
	return rules
}

// claudeAddWaker adds the hook that waits in the background for mail. It wakes
// an idle agent and leaves the user's draft as it is.
func claudeAddWaker(h *Harness, o Host, s *settings) error {
	const week = 7 * 24 * 60 * 60
	waker := hookGroup{Hooks: []hookCommand{{
		Type: "command", Command: h.command(o, "hook", "--wait"), Timeout: week,
		AsyncRewake: true, RewakeMessage: "You have mail.", RewakeSummary: "Mail from Ragtime",
	}}}
	for _, event := range []string{"SessionStart", "Stop", "StopFailure"} {
		if err := s.add(waker, "hooks", event); err != nil {
			return err
		}
	}
	return nil
}

const statusCommand = "/statusLine/command"

// claudeWrapStatusLine makes rt the status line. There can be only one, so rt calls the user's.
func claudeWrapStatusLine(h *Harness, o Host, s *settings, theirs string) error {
	command := h.command(o, "statusline")
	if theirs = claudeUnwrap(h, theirs); theirs != "" {
		command = h.command(o, "statusline", "--then", theirs)
	}
	if _, err := s.ensure("command", "statusLine", "type"); err != nil {
		return err
	}
	if _, err := s.ensure("", "statusLine", "command"); err != nil {
		return err
	}
	s.setText(statusCommand, command)
	return nil
}

// claudeUnwrap returns the user's own part of a status line command.
func claudeUnwrap(h *Harness, command string) string {
	if !h.calls(command, "statusline") {
		return command
	}
	words, _ := shellquote.Split(command)
	if i := slices.Index(words, "--then"); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func claudeSetup(h *Harness, o Host, s *settings) error {
	if err := claudeAddWaker(h, o, s); err != nil {
		return err
	}
	return claudeWrapStatusLine(h, o, s, s.text(statusCommand))
}

func claudeRemove(h *Harness, _ Host, s *settings) error {
	if theirs := claudeUnwrap(h, s.text(statusCommand)); theirs != "" {
		s.setText(statusCommand, theirs)
	} else {
		prune(&s.root, func(key string, v *hujson.Value) bool {
			return key == "statusLine" && h.calls(v.String(), "statusline")
		})
	}
	return s.save()
}
