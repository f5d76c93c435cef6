package backlog

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ragtime/score/store"
)

// outlineOf gives a line for each item: its line, title, fields and parts.
func outlineOf(list *List) string {
	var lines []string
	for _, item := range list.Items {
		line := fmt.Sprint(item.Line, " ", item.Title)
		if fields, _ := store.Encode(item.Fields); len(item.Fields) > 0 {
			line += " " + string(fields)
		}
		for _, part := range item.Parts {
			line += " <" + part.Title
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, fmt.Sprintf("finished %d, unboxed %d", list.Finished, list.Unboxed)), "\n")
}

const fence = "```"

var lists = map[string]struct{ text, want string }{
	"any bullet, and loose spacing": {
		"- [ ] A\n\n* [] B\n+ [X] gone\n12. [ ]C\n3) [ ]   D  d \n-[ ] E\n[ ] F\n> - [ ] G\n-\u00a0[\u00a0]\u00a0H\n- [ x] gone",
		"1 A\n3 B\n5 C\n6 D d\n7 E\n8 F\n9 G\n10 H\nfinished 2, unboxed 0",
	},
	"nested boxes are needs, and the rest is the body": {
		"# Shop\n- [ ] Cart\n  Keep it small.\n\n  - in cents\n\t- [ ] Totals\n  - [x] Design\n    gone too\n    - [ ] Icons\n\nThe end.\n",
		`2 Cart {"body":"Keep it small.\n\n- in cents","section":"Shop"} <Totals <Icons
6 Totals {"part_of":"in cents","section":"Shop"}
9 Icons {"part_of":"Design","section":"Shop"}
finished 1, unboxed 0`,
	},
	"code, comments and front matter hold no items": {
		"---\ntags:\n- [ ] no\n---\n~~~\n- [ ] no\n~~~\n<!--\n- [ ] no\n-->\n- [ ] A\n  " + fence + "md\n  - [ ] kept\n\n  # kept\n  " + fence + "\n- [ ] B",
		`11 A {"body":"` + fence + `md\n- [ ] kept\n\n# kept\n` + fence + "\"}\n17 B\nfinished 0, unboxed 0",
	},
	"a list with no boxes": {
		"Later\n-----\n1. A\n   - detail\n2. [link](x)\n\n* * *\n**bold** text\n",
		"3 A {\"body\":\"- detail\",\"section\":\"Later\"}\n5 [link](x) {\"section\":\"Later\"}\nfinished 0, unboxed 0",
	},
	"among boxes, a plain item is no task": {
		"- Backend\n  - [ ] A\n- [x](link)\n",
		"2 A {\"part_of\":\"Backend\"}\nfinished 0, unboxed 2",
	},
	"issues, oldest first": {
		`[{"number":9,"title":"B","body":"one\r\ntwo\r\n","state":"OPEN","url":"u/9","labels":[{"id":"L","name":"bug","color":"f00"}]},
		{"number":8,"title":"gone","state":"CLOSED"},
		{"number":7,"title":" A ","body":"","comments":[{"author":{"login":"human"},"body":"Hi","createdAt":"2024-01-02T03:04:05Z"},{"body":"spam","isMinimized":true}]}]`,
		`3 A {"comments":[{"by":"@human","at":1704164645000,"text":"Hi"}],"issue":7}
1 B {"body":"one\ntwo","issue":9,"labels":["bug"],"url":"u/9"}
finished 1, unboxed 0`,
	},
	"one issue": {`{"title": "A"}`, "1 A\nfinished 0, unboxed 0"},
	"no issues": {"[]\n", "finished 0, unboxed 0"},
}

func TestLists(t *testing.T) {
	for name, c := range lists {
		list, err := Parse("plan", c.text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := outlineOf(list); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

var mistakes = map[string]string{
	"":                                      "plan:1: there is no list",
	"12\tOPEN\tA title\tbug\n":              "gh issue list --json",
	"- [ ] A\n- [ ]\n":                      "plan:2: this box has no title",
	"- [ ] A\n\n- [-] B\n":                  "plan:3: [-] could mean",
	"- [ ] A\n~~~\n- [ ] B\n":               "plan:2: this block is never closed",
	"- [ ] A\n<!--\n- [ ] B\n":              "plan:2: this block is never closed",
	"[\n{\"title\": \"A\"},\n{oops}]":       "plan:3: invalid JSON",
	"[\n{\"title\": \"A\"},\n{\"title\"":    "plan:3: invalid JSON",
	"[{\"title\": \"A\"},\n{\"number\":1}]": "plan:2: entry 2 is not an issue",
	"[{\"title\": 7}]":                      "title is a JSON number",
}

func TestAMistakeNamesItsLine(t *testing.T) {
	check := func(text, want string) {
		if _, err := Parse("plan", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	for text, want := range mistakes {
		check(text, want)
	}
	check(strings.Repeat("- [ ] A\n", MaxItems+1), fmt.Sprint("plan:", MaxItems+1, ": one import takes at most"))
}

func FuzzParse(f *testing.F) {
	for _, c := range lists {
		f.Add(c.text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	namesLine := regexp.MustCompile(`^plan:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Parse("plan", text)
		if err != nil {
			if !namesLine.MatchString(err.Error()) {
				t.Fatalf("no line in %q", err)
			}
			return
		}
		for _, item := range list.Items {
			if item.Title == "" || item.Title != oneLine(item.Title) || len(item.names) == 0 || item.Line < 1 || item.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("%+v", item)
			}
			for _, part := range item.Parts {
				if part.Line <= item.Line {
					t.Fatalf("%q needs %q, which could close a cycle", item.Title, part.Title)
				}
			}
		}
	})
}
