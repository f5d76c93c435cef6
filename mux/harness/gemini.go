package harness

import (
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"
)

var _ = register(&Harness{
	Name:         "gemini",
	Program:      "gemini",
	Tested:       "0.61.0",
	WarmUp:       2 * time.Second,
	NeedsSetup:   true,
	StopsOnEsc:   true,
	TextLimit:    9500,
	MaxContinues: 50,
	hooks: []hookSpec{
		// A resume drops text that is given here, so it goes with the first prompt.
		{"SessionStart", SessionStart, false},
		{"BeforeAgent", PromptSubmit, true},
		{"BeforeTool", PreToolUse, false},
		{"AfterTool", PostToolUse, true},
		{"Notification", Notification, false},
		{"AfterAgent", Stop, true},
		{"SessionEnd", SessionEnd, false},
	},
	syntax: syntax{
		switches: []string{"-d", "--debug", "-s", "--sandbox", "-y", "--yolo", "--screen-reader", "--skip-trust", "--raw-output"},
		variadic: []string{"--allowed-mcp-server-names", "--allowed-tools", "-e", "--extensions", "--include-directories"},
		once:     []string{"-r", "--resume", "-i", "--prompt-interactive", "--session-id"},
		headless: []string{"-p", "--prompt"},
		utility: []string{
			"-h", "--help", "-v", "--version", "--acp", "-l", "--list-extensions", "--list-sessions", "--delete-session",
			"extension", "extensions", "gemma", "hook", "hooks", "mcp", "skill", "skills",
		},
	},
	answer:   geminiAnswer,
	look:     geminiLook,
	activity: geminiActivity,
	launch:   geminiLaunch,
	resume:   func(flags []string, id string) []string { return append(flags, "--resume", id) },
	setup:    installer{file: geminiHooks, add: geminiSetup, remove: geminiRemove},

	mentionsAfter: func(c byte) bool { return c != '\\' },
})

func geminiAnswer(k Hook, r Reply) *answer {
	switch {
	case k.Event == PreToolUse && r.Decision == Ask:
		return &answer{Decision: "ask", Reason: r.Reason}
	case k.Event == Stop && r.Text != "", r.Decision == Deny:
		return block("deny", r)
	}
	return addContext(k, r)
}

var (
	geminiPrompt = pattern(`^[│ ]+[>*!] `)
	geminiEmpty  = pattern(`^[│ ]+[>*] +Type your message`)
	geminiDialog = pattern(`● +\d+\. |Allow execution of`)
)

// geminiLook relies on the cursor, which rests at the left edge when there is no prompt.
func geminiLook(s Screen) Look {
	// A draft that is taller than the pane shows only the foot of its box.
	inPrompt := s.above(geminiPrompt().MatchString) >= 0 || strings.HasPrefix(s.line(s.Cursor.Y+1), "▀▀")
	switch {
	case s.Cursor.X == 0 || !inPrompt:
		return s.dialogIf(geminiDialog())
	case s.Cursor.X <= 4 && geminiEmpty().MatchString(s.line(s.Cursor.Y)):
		return Empty
	}
	return Draft
}

func geminiActivity(s Screen) Activity {
	switch mark, _ := utf8.DecodeRuneInString(s.Title); mark {
	case '◇':
		return Resting
	case '✦', '⏲':
		return Busy
	case '✋':
		return Blocked
	}
	return Silent
}

func geminiLaunch(h *Harness, l Launch) ([]string, error) {
	if len(l.Writable) == 0 {
		return l.Args, nil
	}
	return h.syntax.parse(l.Args).with("--include-directories=" + strings.Join(l.Writable, ",")), nil
}

// geminiExtension holds the hooks, so that the user's settings need no edit.
func geminiExtension(o Host) string {
	return filepath.Join(o.dir("GEMINI_CLI_HOME", ""), ".gemini", "extensions", "rt")
}

func geminiHooks(o Host) string { return filepath.Join(geminiExtension(o), "hooks", "hooks.json") }

func geminiSetup(_ *Harness, o Host, _ *settings) error {
	manifest, err := parseSettings(filepath.Join(geminiExtension(o), "gemini-extension.json"),
		[]byte(`{"name": "rt", "version": "1.0.0", "description": "Ragtime's hooks"}`+"\n"))
	if err != nil {
		return err
	}
	return manifest.save()
}

func geminiRemove(_ *Harness, o Host, _ *settings) error { return os.RemoveAll(geminiExtension(o)) }
