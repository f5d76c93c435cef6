package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"
)

// claudeLaunch adds to the user's --settings, since only the last one counts.
func claudeLaunch(h *Harness, l Launch, start *Start) error {
	parsed := h.Flags.parse(start.Args)
	s, err := claudeFlagSettings(parsed, l.Cwd)
	if err != nil {
		return err
	}
	inForce := claudeSettingsInForce(h, parsed, l)
	if !slices.ContainsFunc(inForce, func(s *settings) bool { return h.calls(s.String(), "hook") }) {
		if err := h.addHooks(l.User, s); err != nil {
			return err
		}
		if err := claudeAddWaker(h, l.User, s); err != nil {
			return err
		}
	}
	if err := claudeTeammates(h, l, append(inForce, s), start); err != nil {
		return err
	}
	var theirs string
	for _, source := range append(inForce, s) {
		if command := source.text(statusCommand); command != "" {
			theirs = command
		}
	}
	if err := claudeWrapStatusLine(h, l.User, s, theirs); err != nil {
		return err
	}
	// Its agent view, one press of the left arrow away, moves the conversation to a
	// daemon. The pane's process lives on as a viewer, and mail for it goes nowhere.
	const noAgentView = "disableAgentView"
	if !slices.ContainsFunc(inForce, func(s *settings) bool { return s.root.Find("/"+noAgentView) != nil }) {
		if _, err := s.ensure(true, noAgentView); err != nil {
			return err
		}
	}
	for _, rule := range claudeGrants(l) {
		if err := s.add(rule, "permissions", "allow"); err != nil {
			return err
		}
	}
	s.root.Standardize()
	path := filepath.Join(l.Dir, "claude-settings.json")
	start.Args = parsed.without("--settings").with("--settings", path)
	return os.WriteFile(path, s.root.Pack(), 0o600)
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
func claudeSettingsInForce(h *Harness, parsed args, l Launch) []*settings {
	sources := "user,project,local"
	if given := parsed.values("--setting-sources", "--restricted"); len(given) > 0 {
		sources = given[len(given)-1]
	}
	var found []*settings
	for _, file := range [][2]string{
		{"user", h.settingsFile(l.User)},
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
func claudeAddWaker(h *Harness, u User, s *settings) error {
	const week = 7 * 24 * 60 * 60
	waker := json.RawMessage(fmt.Sprintf(`{"hooks": [{"type": "command", "command": "%s", "timeout": %d,
		"asyncRewake": true, "rewakeMessage": "You have mail.", "rewakeSummary": "Mail from Ragtime"}]}`,
		escape(h.command(u, "hook", "--wait")), week))
	for _, event := range []string{"SessionStart", "Stop", "StopFailure"} {
		if err := s.add(waker, "hooks", event); err != nil {
			return err
		}
	}
	return nil
}

const statusCommand = "/statusLine/command"

// claudeWrapStatusLine makes rt the status line. There can be only one, so rt calls the user's.
func claudeWrapStatusLine(h *Harness, u User, s *settings, theirs string) error {
	command := h.command(u, "statusline")
	if theirs = claudeUnwrap(h, theirs); theirs != "" {
		command = h.command(u, "statusline", "--then", theirs)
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

func claudeSetUp(h *Harness, u User, s *settings) error {
	if err := claudeAddWaker(h, u, s); err != nil {
		return err
	}
	return claudeWrapStatusLine(h, u, s, s.text(statusCommand))
}

func claudeUndoSetUp(h *Harness, _ User, s *settings) error {
	if theirs := claudeUnwrap(h, s.text(statusCommand)); theirs != "" {
		s.setText(statusCommand, theirs)
	} else {
		prune(&s.root, func(key string, v *hujson.Value) bool {
			return key == "statusLine" && h.calls(v.String(), "statusline")
		})
	}
	return nil
}
