package clis

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/assets"
	"ragtime/mux/harness"
	"ragtime/rules/yamlfile"
)

// read takes a description as the settings do.
func read(name, text string) (*harness.Harness, error) {
	file, err := yamlfile.Parse("f", []byte(text))
	if err != nil {
		return nil, err
	}
	if err := file.Decode(new(harness.Harness)); err != nil {
		return nil, err
	}
	return Read(name, file)
}

func TestEveryBuiltinIsSoundAndSurvivesTheSocket(t *testing.T) {
	if files, _ := fs.Glob(assets.CLIs(), "*"); len(files) != len(builtinNames)+1 {
		t.Errorf("%v are built in, but the files are %v", builtinNames, files)
	}
	for _, h := range Builtin() {
		if mistake := h.Check(); mistake != nil {
			t.Errorf("%s: %+v", h.Name, mistake)
		}
		var sent harness.Harness
		data, _ := json.Marshal(h)
		if err := json.Unmarshal(data, &sent); err != nil || !cmp.Equal(*h, sent) {
			t.Errorf("%s: %v\n%s", h.Name, err, cmp.Diff(*h, sent))
		}
	}
}

func TestAChangeKeepsTheRestAndLeavesTheBuiltinAlone(t *testing.T) {
	before, _ := json.Marshal(Builtin())
	h, err := read("Claude", "dialogs: [mine]\nasks_to_move: false\nflags: {switches: [--new]}\nhooks: {events: {Notification: {is: none}}, fields: {cwd: dir}}")
	if err != nil {
		t.Fatal(err)
	}
	want := *Builtin()[0]
	want.Dialogs, want.AsksToMove, want.Flags.Switches, want.Hooks.Fields.Cwd = []harness.Pattern{"mine"}, false, []string{"--new"}, "dir"
	want.Hooks.Events = merged(want.Hooks.Events, map[string]harness.EventSpec{"Notification": {Is: "none"}})
	if diff := cmp.Diff(want, *h); diff != "" {
		t.Error(diff)
	}
	if after, _ := json.Marshal(Builtin()); string(after) != string(before) {
		t.Error("the built-in one changed")
	}
	if set := With(map[string]*harness.Harness{"Claude": h}); set[0] != h || len(set) != len(builtinNames) {
		t.Errorf("the set is %v", set.Names())
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"dialogs:\n  - fine\n  - '('":                              "f:4: error parsing regexp",
		"dialog: [x]":                                              `f:2: unknown key "dialog"`,
		"dialect: perl":                                            `f:2: "perl" is not one of`,
		"program: 'a; b'":                                          "f:2: \"a; b\" is not the plain name",
		"resume: [--resume]":                                       "f:2: resume must have {{id}}",
		"prompt: '>'":                                              "f:2: prompt must have {cursor}",
		"launch:\n  args: ['{{folder}}']":                          "f:2: {{folder}} means nothing here",
		"launch:\n  files: {../x: a}":                              "f:3: the file \"../x\" must stay inside",
		"launch:\n  args: ['{{ dir }}']":                           "f:2: {{ dir }} means nothing here: use {{dir}}",
		"launch:\n  files: {a.json: '[{{hooks}}'}":                 "f:3: a.json is not JSON",
		"hooks:\n  entry: '[\"rt hook\"]'":                         "f:3: entry must have {{command}}",
		"resume: [--load, {{id}}]":                                 "f:2: a { is not closed, or starts text that needs quotes",
		"setup: {settings: a.json}":                                "f:2: setup needs a folder",
		"hooks:\n  events:\n    A: {is: start}":                    `f:4: "start" is not one of session-start`,
		"hooks:\n  events:\n    A: {is: stop, text: nope}":         `f:4: "nope" is not one of`,
		"hooks:\n  events:\n    A: {is: stop, text: deny-request}": "f:4: the answer deny-request has no {{text}}",
		"hooks:\n  answers:\n    a: '{\"x\": {{text}}}'":           "f:4: this is not JSON",
		"hooks:\n  answers:\n    a: '[\"\\\\\\{{text}}\"]'":        "f:4: this is not JSON",
		"hooks:\n  signs:\n    limits: [{a: b}]":                   `f:4: "limits" is not one of`,
		"hooks:\n  signs:\n    limit:\n      - a: '['":             "f:5: error parsing regexp",
	} {
		if _, err := read("mine", "empty_prompt: x\n"+text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v; want %s", text, err, want)
		}
	}
}

// Whatever passes the check can be used.
func FuzzDescription(f *testing.F) {
	for _, name := range builtinNames {
		text, _ := Source(name)
		f.Add(string(text))
	}
	f.Add(`empty_prompt: '\Q{cursor}'`)
	f.Add(`{empty_prompt: '[{cursor}-a]{hint}{2}', resume: ['{{id}}']}`)
	f.Fuzz(func(t *testing.T, text string) {
		h, err := read("mine", text)
		if err != nil {
			return
		}
		screen := harness.Screen{Lines: []string{"> a"}, Title: "t"}
		h.Look(screen)
		h.Activity("", screen)
		h.Literal("a @b")
		h.Resume([]string{"mine", "-a", "b"}, "id")
		for event := range h.Hooks.Events {
			k, _ := h.Decode(event, []byte("{}"))
			if answer := h.Answer(k, harness.Reply{Decision: harness.Deny, Text: `"\`}); answer != nil && !json.Valid(answer) {
				t.Errorf("the answer is %q", answer)
			}
		}
	})
}

func BenchmarkReadingTheBuiltins(b *testing.B) {
	for b.Loop() {
		for _, name := range builtinNames {
			readBuiltin(name, startOf(name))
		}
	}
}
