package backlog

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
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
		for _, part := range item.Needs {
			line += " <" + part.Title
		}
		lines = append(lines, line)
	}
	counts := fmt.Sprintf("finished %d, unboxed %d", list.Finished, list.Unboxed)
	if list.LeftOut != nil {
		counts += ", left out " + list.LeftOut.String()
	}
	return strings.Join(append(lines, counts), "\n")
}

const fence = "```"

var lists = map[string]struct{ text, want string }{
	"any bullet, and loose spacing": {
		"- [ ] A\n\n* [] B\n+ [X] gone\n12. [ ]C\n3) [ ]   D  d \n-[ ] E\n[ ] F\n> - [ ] G\n-\u00a0[\u00a0]\u00a0H\n- [ x] gone",
		"1 A\n3 B\n5 C\n6 D d\n7 E\n8 F\n9 G\n10 H\nfinished 2, unboxed 0",
	},
	"nested boxes are needs, and the rest is the body": {
		"# Shop\n- [ ] Cart\n  Keep it small.\n\n  - in cents\n\t- [ ] Totals\n  - [x] Design\n    in green\n    - [ ] Icons\n\nThe end.\n",
		`2 Cart {"body":"Keep it small.\n\n- in cents","context":"# Shop\n\nThe end.","section":"Shop"} <Totals <Icons
6 Totals {"context":"# Shop\n\nThe end.","part_of":"in cents","section":"Shop"}
9 Icons {"context":"# Shop\n\nThe end.\n\n- [x] Design\n  in green","part_of":"Design","section":"Shop"}
finished 1, unboxed 0`,
	},
	"the text of ticked items goes with the open ones within them": {
		"- [x] Phase 1\n  Keep the API.\n  - [x] Schema\n    Use UUIDs.\n    - [ ] Index\n  - [ ] Docs\n- [ ] Ship\n",
		`5 Index {"context":"- [x] Phase 1\n  Keep the API.\n\n- [x] Schema\n  Use UUIDs.","part_of":"Schema"}
6 Docs {"context":"- [x] Phase 1\n  Keep the API.","part_of":"Phase 1"}
7 Ship
finished 2, unboxed 0`,
	},
	"unless it is too long": {
		"- [x] A\n  " + strings.Repeat("x", maxContext) + "\n  - [ ] B\n  - [ ] C", "3 B {\"part_of\":\"A\"}\n4 C {\"part_of\":\"A\"}\nfinished 1, unboxed 0, left out 2",
	},
	"code, comments and front matter hold no items": {
		"---\ntags:\n- [ ] no\n---\n~~~\n- [ ] no\n~~~\n<!--\n- [ ] no\n-->\n- [ ] A\n  " + fence + "md\n  - [ ] kept\n\n  # kept\n  " + fence,
		`11 A {"body":"` + fence + `md\n- [ ] kept\n\n# kept\n` + fence + `","context":"~~~\n- [ ] no\n~~~"}` + "\nfinished 0, unboxed 0, left out 1-4, 8-10",
	},
	"a list with no boxes": {
		"Later\n-----\n1. A\n   - detail\n2. [link](x)\n\n* * *\n",
		"3 A {\"body\":\"- detail\",\"section\":\"Later\"}\n5 [link](x) {\"section\":\"Later\"}\nfinished 0, unboxed 0",
	},
	"among boxes, a plain item or one with a label is no task": {
		"- [ ] A\n- [P] means parallel\n",
		"1 A {\"context\":\"- [P] means parallel\"}\nfinished 0, unboxed 1",
	},
	"text between boxes goes with the one above": {
		"- [ ] A\n\n~~~\ncode\n~~~\n\nRun it.\n\n- [ ] B\n\nThen this.\n",
		"1 A {\"body\":\"~~~\\ncode\\n~~~\\n\\nRun it.\"}\n9 B {\"body\":\"Then this.\"}\nfinished 0, unboxed 0",
	},
	"a wrapped title is whole": {
		"- [ ] Make the total of the cart right when\n      it is empty.\n      Use cents.\n- [ ] Cart\n  keep it small",
		"1 Make the total of the cart right when it is empty. {\"body\":\"Use cents.\"}\n4 Cart {\"body\":\"keep it small\"}\nfinished 0, unboxed 0",
	},
	"dependencies in words are needs": {
		"- [x] T1 A\n- [ ] T2 B\n- [ ] T3 C (depends on T1 and T2)",
		"2 T2 B\n3 T3 C (depends on T1 and T2) <T2 B\nfinished 1, unboxed 0",
	},
	"numbered headings with text are steps": {
		"## Why\nSpeed.\n## 1. Schema\nUse UUIDs.\n- users\n## 2. Deploy\nStaging first.\n",
		`3 1. Schema {"body":"Use UUIDs.\n- users","context":"## Why\nSpeed."}
6 2. Deploy {"body":"Staging first.","context":"## Why\nSpeed."}
finished 0, unboxed 0`,
	},
	"so are any that have no list": {"# A\nOne.\n# B\nTwo.", "1 A {\"body\":\"One.\"}\n3 B {\"body\":\"Two.\"}\nfinished 0, unboxed 0"},
	"headings over lists only group them": {
		"# 1. A\n- a\n# 2. B\n- b", "2 a {\"section\":\"1. A\"}\n4 b {\"section\":\"2. B\"}\nfinished 0, unboxed 0",
	},
	"a heading that says Task keeps its boxes": {
		"## Task 1: A\n- [x] test\n## Task 2: B\n- [x] test\n### How\n- [ ] commit\n\n---\n",
		`3 Task 2: B {"body":"- [x] test\n### How\n- [ ] commit"}` + "\nfinished 1, unboxed 0",
	},
	"a ticked box does not finish the numbered items beside it": {
		"## Task 1: A\n- [x] agree\n\n1. build\n## Task 2: B\n- [x] build\n  1. how\n\nThen ship.\n",
		`1 Task 1: A {"body":"- [x] agree\n\n1. build"}` + "\nfinished 1, unboxed 0, left out 7-9",
	},
	"the text beside ticked boxes is context, and that within them is named": {
		"## Decisions\nUse postgres.\n- [x] Pick\n  by Monday\n## Setup\n- [x] Init\n## Work\n- [ ] Schema\n",
		`8 Schema {"context":"## Decisions\nUse postgres.","section":"Work"}` + "\nfinished 2, unboxed 0, left out 4",
	},
	"a checklist does not hide the steps that it checks": {
		"## 1. A\nOne.\n## 2. B\nTwo.\n## Verification\n- [ ] C",
		"1 1. A {\"body\":\"One.\"}\n3 2. B {\"body\":\"Two.\"}\n6 C {\"section\":\"Verification\"}\nfinished 0, unboxed 0",
	},
	"nor do the boxes of another step": {
		"## Step 1\nOne.\n## Step 2\n- [ ] B", "1 Step 1 {\"body\":\"One.\"}\n4 B {\"section\":\"Step 2\"}\nfinished 0, unboxed 0",
	},
	"what tells about the work is context": {
		"## Context\nSlow.\n## Changes\n1. Cache\n## Files to modify\n- a.go",
		`4 Cache {"context":"## Context\nSlow.\n## Files to modify\n- a.go","section":"Changes"}` + "\nfinished 0, unboxed 0",
	},
	"unless there is nothing else": {"## Notes\n- A", "2 A {\"section\":\"Notes\"}\nfinished 0, unboxed 0"},
	"a number makes no work of what is out of scope": {
		"## 1. Work\n- A\n## 2. Out of scope\n- B", `2 A {"context":"## 2. Out of scope\n- B","section":"1. Work"}` + "\nfinished 0, unboxed 0",
	},
	"numbered checks do not stand for the steps": {
		"## 1. A\nOne.\n## 2. B\nTwo.\n## 3. Verification\n- [ ] C",
		"1 1. A {\"body\":\"One.\"}\n3 2. B {\"body\":\"Two.\"}\n5 3. Verification {\"body\":\"- [ ] C\"}\nfinished 0, unboxed 0",
	},
	"a numbered step that only sounds like an aside": {
		"## 1. Validation\nOne.\n## 2. Upload files\nTwo.",
		"1 1. Validation {\"body\":\"One.\"}\n3 2. Upload files {\"body\":\"Two.\"}\nfinished 0, unboxed 0",
	},
	"a step that has its box elsewhere is no second task": {
		"- [ ] Step 1\n## Step 1\nOne.", "1 Step 1 {\"context\":\"## Step 1\\nOne.\"}\nfinished 0, unboxed 0",
	},
	"a task file": {
		"---\nid: SHOP-2\ntitle: Cart\nstatus: To Do\nassignee: [@ann]\ndependencies: [SHOP-1]\n---\n## Criteria\n- [ ] #1 Adds up\n",
		`1 Cart {"assignee":["@ann"],"body":"## Criteria\n- [ ] #1 Adds up","title":"Cart"}` + "\nfinished 0, unboxed 0",
	},
	"a finished task file": {"---\nid: SHOP-1\ntitle: Cart\nstatus: Done\n---\n", "finished 1, unboxed 0"},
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

func TestARangeOfDependenciesHasAllBetweenItsEnds(t *testing.T) {
	list, err := Parse("plan", "- [x] T1 A\n- [ ] T2 B\n- [ ] T3 C\n- [ ] T4 D\n- [ ] T5 E\n- [ ] T6 F (depends on T1-T3, T5 and the API; not T4)")
	if err != nil {
		t.Fatal(err)
	}
	if got := outlineOf(list); !strings.Contains(got, "not T4) <T2 B <T3 C <T5 E\n") {
		t.Errorf("got %s", got)
	}
}

func TestADependencyIsLinkedOrNamed(t *testing.T) {
	const boxes = "- [ ] T001 A\n- [ ] **T002** B\n- [ ] [T003] C\n- [ ] T003a D\n- [ ] Last"
	const steps = "## Task 1: A\n## Task 2: B\n## Task 3: C\n## Task 4: Last"
	const twice = "# A\n- [ ] 1.1 A\n# B\n- [ ] 1.1 B\n"
	// The last item needs these lines, and a remark has those words.
	for text, want := range map[string]struct{ lines, remark string }{
		boxes + " (depends on T002, T003 and T003a)":              {"2 3 4", ""},
		boxes + " (Depends on: `T001`; T002)":                     {"1 2", ""},
		boxes + "\n  (depends on T001,\n  T003)":                  {"1 3", ""},
		boxes + " (FR-1, depends on T001-003)":                    {"1 2 3", ""},
		boxes + ", depends on T001 (the model), T002. T003 is on": {"1 2", ""},
		boxes + " (depends on T001) and (depends on T003)":        {"1 3", ""},
		boxes + " (depends on T099, T001)":                        {"1", `"T099"`},
		boxes + " (depends on T001 or T002)":                      {"1", `"T002"`},
		boxes + "\n  This no longer depends on T001":              {"", `"T001"`},
		boxes + "\n  Depends on:\n  - T001\n  - T002":             {"1", `"T002"`},
		boxes + "\n  ~~~\n  depends on T001\n  ~~~":               {"", ""},
		boxes + " (depends on Python 3.12)":                       {"", ""},
		"- [ ] 1.1 A\n  - [ ] Last (depends on 1.1)":              {"", ""},
		steps + " (depends on Task 1)":                            {"1", ""},
		steps + "\n**Depends on:** Tasks 1 and 3":                 {"1 3", ""},
		steps + "\nDepends on: none\nBlocks: Task 1, Task 2":      {"", ""},
		steps + "\nDepends on:\n1. Task 3":                        {"3", ""},
		steps + "\nDepends on 2 things":                           {"", `"2"`},
		steps + "\nDepends on Phase 1":                            {"", `"Phase 1"`},
		"# A\n- [ ] 1.1 A\n- [ ] Last (depends on 1.1)\n" + twice: {"2", ""},
		twice + "# C\n- [ ] Last (depends on 1.1)":                {"", `"1.1"`},
	} {
		list, err := Parse("plan", text)
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, need := range list.Items[slices.IndexFunc(list.Items, func(item *Item) bool { return strings.Contains(item.Title, "Last") })].Needs {
			lines = append(lines, fmt.Sprint(need.Line))
		}
		remarks := strings.Join(list.Remarks, "\n")
		if strings.Join(lines, " ") != want.lines || !strings.Contains(remarks, want.remark) || want.remark == "" && remarks != "" {
			t.Errorf("%q: got %v and %q, want %v", text, lines, remarks, want)
		}
	}
}

func TestJSONWithItsTextUnderAnotherKeyIsRefused(t *testing.T) {
	if _, err := Parse("plan", `[{"id": 1, "title": "A", "details": "Keep the API."}]`); err == nil || !strings.Contains(err.Error(), `"details" would be lost`) {
		t.Errorf("got %v", err)
	}
}

// Each line of a random plan has a word of its own, which must be in a task unless the line is said to be left out.
func TestNoTextIsDroppedInSilence(t *testing.T) {
	forms := []string{
		"- [ ] %s", "  - [ ] %s", "- %s", "  - %s", "%s", "  %s", "\n%s", "%s:", "# %s", "## %s", "### %s", "## 1. %s", "## Task 2: %s", "### Step 3 %s",
		"~~~\n%s\n~~~", "<!-- %s -->", "\n---\n%s", "\n%s\n===", "> %s", "- [x] done%.0s", "  - [x] done%.0s", "1. %s",
		"## Context\n%s", "## Verification\n- [ ] %s",
	}
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text string
		for n := range 1 + random.IntN(12) {
			text += fmt.Sprintf(forms[random.IntN(len(forms))]+"\n", fmt.Sprintf("w%dw", n))
		}
		list, err := Parse("plan", text)
		if err != nil {
			if !strings.Contains(err.Error(), "there is no list") {
				t.Fatalf("%v in\n%s", err, text)
			}
			continue
		}
		kept := outlineOf(list)
		lines := strings.Split(text, "\n")
		overFinished := func(i int) bool { // a heading goes with its items
			return (strings.HasPrefix(lines[i], "#") || i+1 < len(lines) && lines[i+1] == "===") && strings.Contains(strings.Join(lines[i:], ""), "[x]")
		}
		for i, line := range lines {
			leftOut := slices.ContainsFunc(list.LeftOut, func(span [2]int) bool { return span[0] <= i+1 && i+1 <= span[1] })
			if word := regexp.MustCompile(`w\d+w`).FindString(line); !leftOut && !strings.Contains(kept, word) && !overFinished(i) {
				t.Fatalf("seed %d: %s is gone from\n%s\nwhich gave\n%s", seed, word, text, kept)
			}
		}
	}
}

func TestInOrder(t *testing.T) {
	list, err := Parse("plan", "- [ ] A\n- [ ] [P] B\n- [ ] [P] C\n- [ ] D\n  - [ ] E")
	if err != nil {
		t.Fatal(err)
	}
	list.InOrder()
	const want = "1 A\n2 [P] B <A\n3 [P] C <A\n4 D <E <[P] B <[P] C\n5 E {\"part_of\":\"D\"} <[P] B <[P] C\nfinished 0, unboxed 0"
	if got := outlineOf(list); got != want {
		t.Errorf("got\n%s", got)
	}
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
		}
	})
}

func TestANumberedHeadingThatIsTakenForContextIsNamed(t *testing.T) {
	list, err := Parse("plan", "## Context\nSlow.\n## 1. Login\nOne.\n## 2. Notes\nTwo.")
	if err != nil || len(list.Items) != 1 || len(list.Remarks) != 1 || !strings.Contains(list.Remarks[0], `"2. Notes" is taken as context`) {
		t.Errorf("got %+v, %v", list, err)
	}
}
