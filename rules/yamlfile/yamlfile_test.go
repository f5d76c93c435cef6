package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type band struct {
	Name    string        `yaml:"name"`
	Every   time.Duration `yaml:"every"`
	Players []player      `yaml:"players"`
}

type player struct {
	Instrument string `yaml:"instrument"`
	Count      int    `yaml:"count"`
	Notes      string `yaml:"notes"`
}

const sample = "name: café\nplayers:\n  - instrument: piano\n    count: 2\n    notes: |\n      slow\n\n      never fast\n"

func load(text string) (band, *File, error) {
	var b band
	file, err := Parse("band.yaml", []byte(text))
	if err == nil {
		err = file.Decode(&b)
	}
	return b, file, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	want := band{Name: "café", Players: []player{{"piano", 2, "slow\n\nnever fast\n"}}}
	for name, text := range map[string]string{
		"clean": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": utf16,
		"blank lines": "\n\n" + sample + "\n\n", "document marks": "---\n" + sample + "...\n",
	} {
		got, _, err := load(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)+"x")
	}
	for text, want := range map[string]string{
		"name: a\nplayers:\n  - instrumnet: b\n": `band.yaml:3: unknown key "instrumnet"; did you mean "instrument"?`,
		"name: ! grep -r TODO .":                 `band.yaml:1: YAML takes "!" for a tag`,
		"name: Fix issue #42 and no more":        `band.yaml:1: YAML takes "#42 and no more" for a comment`,
		"name: Fix\n  it in #general\n":          `band.yaml:2: YAML takes "#general"`,
		"name: #42 is wrong\nevery: 1s":          `band.yaml:1: YAML takes "#42 is wrong"`,
		"players:\n- notes: pr #7 \r\n":          `band.yaml:2: YAML takes "#7 "`,
		"prompt: Join #general":                  `band.yaml:1: YAML takes "#general"`,
		"NAME: a":                                `band.yaml:1: unknown key "NAME"; did you mean "name"?`,
		"conductor: a":                           `band.yaml:1: unknown key "conductor"; expected one of: every, name, players`,
		"\nplayers: piano":                       "band.yaml:2: players must be a list",
		"players:\n  - count: many":              `band.yaml:2: expected a whole number, found "many"`,
		"players:\n  - count: 1.5":               "band.yaml:2: count must be a whole number",
		"every: 5":                               "band.yaml:1: every must be a duration such as 30s, 5m or 24h",
		"name: a\nname: b":                       `band.yaml:2: mapping key "name" already defined`,
		"players:\n\t- count: 1":                 "band.yaml:2: a tab is used to indent",
		"name: a\n---\nname: b":                  "band.yaml:3: a second document",
		"name: caf\xe9":                          "band.yaml:1: this is not UTF-8",
		"name: " + strings.Repeat("[", 200):      "band.yaml:1: nested deeper than the limit of 100 levels",
		strings.Repeat("- ", 200):                "band.yaml:1: nested deeper than the limit of 100 levels",
		strings.Repeat("#", MaxSize+1):           "band.yaml:1: the file is larger than the limit of 1 MiB",
		bomb:                                     "band.yaml:6: aliases make the file larger",
	} {
		if _, _, err := load(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	for _, text := range []string{"name:\u00a0a", "name:\u00a0a\nevery: 1s", "every: 1s\nname:\u00a0a", "players:\n\u00a0\u00a0- count: 1"} {
		if _, _, err := load(text); err == nil || !strings.Contains(err.Error(), "no-break space") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLines(t *testing.T) {
	_, file, err := load(sample)
	if err != nil {
		t.Fatal(err)
	}
	got := []int{file.Line("players", "0", "count"), file.Line("players", "0", "absent"), file.TextLine("players", "0", "notes"), file.TextLine("name")}
	if diff := cmp.Diff([]int{4, 3, 6, 1}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzEveryErrorHasALine(f *testing.F) {
	f.Add(sample)
	f.Add("players: [&p {count: 1}, *p, {<<: *p}]")
	f.Fuzz(func(t *testing.T, text string) {
		var located *Error
		if _, _, err := load(text); err != nil && (!errors.As(err, &located) || located.Line < 1) {
			t.Fatalf("no line in %v", err)
		}
	})
}

func TestWhatIsPlainlyACommentOrTextIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"name: a b # 42": "a b", "name: a b  #42": "a b", "name: a #note": "a", `name: "a #42" #1`: "a #42", "name: a#42": "a#42",
		"name: |\n  a #42": "a #42", "name: a b\n #42": "a b", "players: #1\n- count: 2 #3": "", "name: #1\n  a": "a",
	} {
		if got, _, err := load(text); err != nil || got.Name != want {
			t.Errorf("%q gave %q, %v", text, got.Name, err)
		}
	}
}
