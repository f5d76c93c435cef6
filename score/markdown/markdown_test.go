package markdown

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"ragtime/score/store"
	"ragtime/term"
)

var task = Layout{Heading: "title", Text: "body"}

func TestPagesAsPeopleWriteThem(t *testing.T) {
	for page, want := range map[string]string{
		"# Fix it\n\nFirst.\n\n## Then\nSecond.\n":                          `{"body":"First.\n\n## Then\nSecond.","title":"Fix it"}`,
		"\r\n--- \r\npriority: high\r\n---\r\n\r\n\r\n## Fix C# ##\r\n\r\n": `{"priority":"high","title":"Fix C#"}`,
		"Fix it\n======\n    code\n":                                        `{"body":"    code","title":"Fix it"}`,
		"Before.\n```sh\n# comment\n```\n# Title\nAfter.":                   "{\"body\":\"Before.\\n```sh\\n# comment\\n```\\n\\nAfter.\",\"title\":\"Title\"}",
		"---\ra: 1\r---\r#\u00a0Old Mac\r":                                  `{"a":1,"title":"Old Mac"}`,
		"#42 is no heading":                                                 `{"body":"#42 is no heading"}`,
		"---\ntitle: Mine\n---\n# A section\n":                              `{"body":"# A section","title":"Mine"}`,
		"---\n# a note\n\n---\n":                                            `{}`,
		"---\nneeds:\n  - a\n  - 'b c'\nn: [1.10, 007, 123456789012345678901234567890]\ndue: 2027-01-02\nno:\n...\n": `{"due":"2027-01-02","n":[1.10,"007",123456789012345678901234567890],"needs":["a","b c"],"no":null}`,
	} {
		fields, _, err := task.Parse(page)
		if got, _ := store.Encode(fields); err != nil || string(got) != want {
			t.Errorf("%q gives %s, %v; want %s", page, got, err, want)
		}
	}
}

func TestWhatWouldBeLostIsRefusedByName(t *testing.T) {
	for page, want := range map[string]string{
		"---\npriority: high\n# Title\n":                       "no closing ---",
		"\n---\na: 1\ntitle: Fix #42\n---\n":                   `line 4: YAML would drop "#42"`,
		"---\ntitle: #42\n---\n":                               "would drop",
		"---\na: 1\na: 2\n---\n":                               "line 3",
		"---\ntitle: Bug: it fails\n---\n":                     "needs quotes",
		"---\njust words\n---\n":                               "must be lines such as",
		"---\na: &x [1]\nb: *x\n---\n":                         "no YAML anchor",
		"---\na: |\n  b" + strings.Repeat("\n", 1e5) + "---\n": "too long",
		"---\nbody: one\n---\ntwo\n":                           "keep one of them",
		"---\na: " + strings.Repeat("[", 1e5) + "\n---\n":      "too long",
	} {
		if _, _, err := task.Parse(page); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", page, err, want)
		}
	}
}

func TestAnEverydayRecordReadsPlainly(t *testing.T) {
	fields, _ := store.Decode([]byte(`{"id":"fix","title":"Fix #42: login","body":"Do it.\n","needs":["a"],"notes":"one\n\ntwo","version":"1.0","updated_at":17}`))
	const want = "---\nid: fix\nneeds: [\"a\"]\nnotes: |-\n  one\n\n  two\nupdated_at: 17\nversion: \"1.0\"\n---\n# Fix #42: login\n\nDo it.\n"
	if got := string(task.Render(fields)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// checkRoundTrip also requires that the page can be printed.
func checkRoundTrip(t *testing.T, fields store.Object) {
	for _, layout := range []Layout{task, {Text: "body"}} {
		page := string(layout.Render(fields))
		got, _, err := layout.Parse(page)
		if text := fields.Text("body"); err == nil && text != "" && got.Text("body") == Tidy(text) {
			got["body"] = text
		}
		if err != nil || !reflect.DeepEqual(got, fields) || term.SafeText(page) != page {
			t.Fatalf("%q\nis shown as %q\nand read as %q, %v", fields, page, got, err)
		}
	}
}

func TestWhatIsTooLongForYAMLStillComesBack(t *testing.T) {
	checkRoundTrip(t, store.Object{"notes": strings.Repeat("a\n", maxYAML), "list": make([]any, maxTokens)})
	checkRoundTrip(t, store.Object{"list": make([]any, maxTokens)})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("A title", "# Heading\n\n---\n```\n", "notes", "a\n---\nb: c\n", `{"n":[1e400,-0,{"":null}]}`)
	f.Add("", "# Only\r\n", "", " true #", `{"title":7,"body":[]}`)
	f.Add("Ends #", "\x1b[2J", "a: b", "\u202e\u009b😀", `{"x":"\ud83d\ude00\u2028"}`)
	f.Add("two\nlines", " \n", "<<", "*x", `{"a":{"b":[[],{}]}}`)
	f.Fuzz(func(t *testing.T, title, body, name, value, more string) {
		encoded, _ := store.Encode(store.Object{"title": title, "body": body, name: value})
		fields, _ := store.Decode(encoded)
		others, _ := store.Decode([]byte(more))
		for name, value := range others {
			fields[name] = value
		}
		checkRoundTrip(t, fields)
		delete(fields, "title")
		checkRoundTrip(t, fields)
	})
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: [1, {b: c}]\nd: |\n  e\n? f\n---\nTitle\n===\n~~~\n# x\n")
	f.Add("---\n{\"a\": 1}\n---\n# T")
	f.Fuzz(func(t *testing.T, page string) {
		fields, _, err := task.Parse(page)
		if err != nil || !utf8.ValidString(page) {
			return
		}
		encoded, err := store.Encode(fields)
		if err != nil {
			t.Fatal(err)
		}
		fields, _ = store.Decode(encoded)
		checkRoundTrip(t, fields)
	})
}
