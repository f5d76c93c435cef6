package harness

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"
)

// Harness describes one agent CLI. Its YAML form is the same for the built-in
// ones and for those in the settings; docs/clis.md is its manual.
type Harness struct {
	// Name is what rules see as event.agent.
	Name  string `yaml:"-"`
	Title string `yaml:"title"`
	// Program is the name of its executable.
	Program string `yaml:"program"`
	// Package is its name on npm, and Tested the version that the project's tests run against.
	Package string `yaml:"package"`
	Tested  string `yaml:"tested"`
	// Dialect names the code for what data cannot say.
	Dialect string `yaml:"dialect"`

	Flags      Flags    `yaml:"flags"`
	ResumeArgs []string `yaml:"resume"`
	// Profile lists the variables that choose its settings, and that a resume keeps.
	Profile []string `yaml:"profile"`
	// ChildMarkers are the variables by which it knows that another of its kind started it.
	ChildMarkers []string `yaml:"child_markers"`

	EmptyPrompt Pattern   `yaml:"empty_prompt"`
	Prompt      Pattern   `yaml:"prompt"`
	CursorShows bool      `yaml:"cursor_shows"` // at the prompt, and only there
	Dialogs     []Pattern `yaml:"dialogs"`
	Busy        []Pattern `yaml:"busy"`
	Titles      Titles    `yaml:"titles"`
	Limits      Limits    `yaml:"limits"`
	// Permission is empty for a CLI whose dialogs can be answered only in its pane.
	Permission Permission `yaml:"permission"`
	// LastWords has its last answer as its first group, for a CLI whose hooks do not give that.
	LastWords Pattern `yaml:"last_words"`
	// MentionsAfter matches the character before an @ that attaches a file.
	MentionsAfter Pattern `yaml:"mentions_after"`

	Hooks    Hooks    `yaml:"hooks"`
	AtLaunch Addition `yaml:"launch"`
	// Grant is the arguments that let it write to one directory.
	Grant   []string `yaml:"grant"`
	NoMount NoMount  `yaml:"no_mount"`
	AtSetup Setup    `yaml:"setup"`

	ReportsCost bool `yaml:"reports_cost"`
	// TextLimit is how many bytes of a hook's text reach the model whole.
	TextLimit int `yaml:"text_limit"`
	// MaxContinues is how often in a row a turn's end may be put off.
	MaxContinues int `yaml:"max_continues"`
	// AsksToMove is true if the CLI asks before mv, even in a directory that the agent may edit.
	AsksToMove bool `yaml:"asks_to_move"`
	// StopsOnEsc is true if Esc also fires the hook for the end of a turn or a tool, whose answer is then lost.
	StopsOnEsc bool `yaml:"stops_on_esc"`
	// StopsLate is true if its screen shows a turn's end before the hook for that has run.
	StopsLate bool `yaml:"stops_late"`
	// WarmUp is how long after its first prompt and hook it still loads a resumed
	// conversation. A prompt that comes sooner is answered without that.
	WarmUp time.Duration `yaml:"warm_up"`
	// EnterDelay is how long after other keys an Enter must come to submit them.
	EnterDelay time.Duration `yaml:"enter_delay"`
}

// Mistake is a fault in a description.
type Mistake struct {
	Path  []string // the keys that lead to it
	Cause string
}

// checker keeps the first mistake that it is shown.
type checker struct{ first *Mistake }

// require takes the path as keys with slashes between them.
func (c *checker) require(ok bool, path, format string, args ...any) {
	if !ok && c.first == nil {
		c.first = &Mistake{strings.Split(path, "/"), fmt.Sprintf(format, args...)}
	}
}

func (c *checker) oneOf(value string, known []string, path string) {
	c.require(slices.Contains(known, value), path, "%q is not one of %s", value, strings.Join(known, ", "))
}

func (c *checker) pattern(p Pattern, path string) {
	for _, expression := range []string{string(p), p.expression()} { // the first gives an error in the user's words
		_, err := regexp.Compile(expression)
		c.require(err == nil, path, "%v", err)
	}
}

func (c *checker) patterns(list []Pattern, path string) {
	for i, p := range list {
		c.require(p != "", path+"/"+strconv.Itoa(i), "the pattern is empty")
		c.pattern(p, path+"/"+strconv.Itoa(i))
	}
}

func (c *checker) template(text, path string, known ...string) {
	for _, found := range Pattern(`\{\{( *\w+ *)\}\}`).compiled().FindAllStringSubmatch(text, -1) {
		c.require(slices.Contains(known, found[1]), path, "%s means nothing here: use {{%s}}", found[0], strings.Join(known, "}}, {{"))
	}
}

func (c *checker) json(text, path string, known ...string) {
	c.template(text, path, known...)
	c.require(json.Valid([]byte(text)), path, "this is not JSON; a {{name}} goes inside quotes")
}

func (c *checker) files(files map[string]string, path string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c.require(filepath.IsLocal(name), path, "the file %q must stay inside its folder", name)
		c.template(files[name], path+"/"+name, fileNames...)
		if filepath.Ext(name) == ".json" {
			_, err := hujson.Parse([]byte(values{"hooks": "{}", "writable": "[]"}.fill(files[name])))
			c.require(err == nil, path+"/"+name, "%s is not JSON: %v", name, err)
		}
	}
}

func (c *checker) addition(a Addition, path string) {
	c.template(strings.Join(slices.AppendSeq(slices.Clone(a.Args), maps.Values(a.Env)), " "), path, "dir", "rt")
	c.files(a.Files, path+"/files")
}

// Check returns the first mistake in a description, or nil. Only one that has none may be used.
func (h *Harness) Check() *Mistake {
	var c checker
	// It becomes a file name and a word of a script.
	c.require(Pattern(`^\w[\w.+-]*$`).matches(h.Program), "program", "%q is not the plain name of a program", h.Program)
	if h.Dialect != "" {
		c.oneOf(h.Dialect, []string{"claude", "codex", "gemini", "opencode", "qwen"}, "dialect")
	}
	c.oneOf(string(h.Flags.Words), []string{string(wordsPrompt), string(wordsQuestion), string(wordsSubcommand), string(wordsKept)}, "flags/words")
	c.template(strings.Join(h.ResumeArgs, " "), "resume", "id")
	c.require(len(h.ResumeArgs) == 0 || strings.Contains(strings.Join(h.ResumeArgs, " "), "{{id}}"), "resume", "resume must have {{id}} in it")
	h.checkScreen(&c)
	h.checkHooks(&c)
	c.addition(h.AtLaunch, "launch")
	c.addition(h.NoMount.Addition, "no_mount")
	c.template(strings.Join(h.Grant, " "), "grant", "path")
	c.files(h.AtSetup.Files, "setup/files")
	c.require(!h.CanSetUp() || len(h.AtSetup.Folder) > 0, "setup", "setup needs a folder")
	c.require(h.TextLimit >= 500, "text_limit", "text_limit must be at least 500")
	return c.first
}

func (h *Harness) checkScreen(c *checker) {
	c.require(h.EmptyPrompt != "", "empty_prompt", "%s needs an empty_prompt pattern", h.Name)
	c.require(h.Prompt == "" || h.Prompt.hasCursor(), "prompt", "prompt must have {cursor} in it")
	single := map[string]Pattern{
		"hooks.wrapping": h.Hooks.Wrapping, "last_words": h.LastWords,
		"empty_prompt": h.EmptyPrompt, "prompt": h.Prompt, "mentions_after": h.MentionsAfter,
		"titles/resting": h.Titles.Resting, "titles/busy": h.Titles.Busy, "titles/blocked": h.Titles.Blocked,
		"limits/continues": h.Limits.Continues, "limits/keys": h.Limits.Keys,
	}
	for _, path := range slices.Sorted(maps.Keys(single)) {
		c.pattern(single[path], path)
	}
	h.Permission.check(c)
	c.patterns(h.Dialogs, "dialogs")
	c.patterns(h.Busy, "busy")
	c.patterns(h.Limits.Notices, "limits/notices")
}

func (h *Harness) checkHooks(c *checker) {
	hooks := h.Hooks
	c.json(hooks.Entry, "hooks/entry", "command", "event")
	c.require(strings.Contains(hooks.Entry, "{{command}}"), "hooks/entry", "entry must have {{command}} in it")
	for _, name := range slices.Sorted(maps.Keys(hooks.Answers)) {
		c.json(hooks.Answers[name], "hooks/answers/"+name, "event", "decision", "reason", "text")
	}
	answers := slices.Sorted(maps.Keys(hooks.Answers))
	for _, native := range slices.Sorted(maps.Keys(hooks.Events)) {
		spec, path := hooks.Events[native], "hooks/events/"+native
		c.require(Pattern(`^[\w.-]+$`).matches(native), path, "%q is not the plain name of an event", native)
		c.oneOf(string(spec.Is), eventNames(), path+"/is")
		c.pattern(spec.WhenNew, path+"/when_new")
		for _, answer := range []string{spec.Text, spec.Approve, spec.Deny, spec.Ask} {
			if answer != "" {
				c.oneOf(answer, answers, path)
			}
		}
		c.require(spec.Text == "" || strings.Contains(hooks.Answers[spec.Text], "{{text}}"), path+"/text", "the answer %s has no {{text}} in it", spec.Text)
	}
	for _, name := range slices.Sorted(maps.Keys(hooks.Signs)) {
		c.oneOf(string(name), signNames(), "hooks/signs/"+string(name))
		for i, fields := range hooks.Signs[name] {
			for _, field := range slices.Sorted(maps.Keys(fields)) {
				c.pattern(fields[field], fmt.Sprintf("hooks/signs/%s/%d/%s", name, i, field))
			}
		}
	}
}
