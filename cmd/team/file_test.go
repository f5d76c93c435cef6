package team

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ragtime/cmd/work"
	"ragtime/rules/yamlfile"
)

// machine has every program but one, and only claude reports its cost.
type machine struct{ noGit bool }

func (machine) CanRun(program string) bool      { return program != "missing" }
func (machine) ReportsCost(program string) bool { return program == "claude" }

func (m machine) CheckWorktrees() error {
	if m.noGit {
		return errors.New("not a git repository")
	}
	return nil
}

func (machine) CheckTarget(branch string) error {
	if branch == "missing" {
		return errors.New("there is no branch missing")
	}
	return nil
}

const sample = `land:
  branch: main
  check: |
    go vet ./...
    go test ./...
  timeout: 5m
  review: true
agents:
  - name: lead
    run: claude --model 'big one'
    prompt: |
      Split PLAN.md
      into tasks.
  - name: worker
    count: 2
    run: [claude, a b]
    worktree: true
    setup: npm ci
    dispatch: true
    budget_usd: 5
  - name: tests
    run: CI=1 make watch
`

func TestATeamFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	worker := Member{Argv: []string{"claude", "a b"}, Worktree: true, Setup: "npm ci", Dispatch: true, BudgetUSD: 5}
	want := []Member{
		{Name: "lead", Argv: []string{"claude", "--model", "big one"}, Prompt: "Split PLAN.md\ninto tasks.\n"},
		worker, worker,
		{Name: "tests", Argv: []string{"sh", "-c", "CI=1 make watch"}},
	}
	want[1].Name, want[2].Name = "worker-1", "worker-2"
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "\n\n" + strings.TrimSpace(sample)} {
		got, err := Parse("team.yaml", []byte(text), machine{})
		land := work.Settings{Branch: "main", Check: "go vet ./...\ngo test ./...\n", Setup: "npm ci", Timeout: 5 * time.Minute, Review: true}
		if diff := cmp.Diff(want, got.Members) + cmp.Diff(land, got.Land); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for entry, want := range map[string]string{
		"run: claude":                            "team.yaml:3: this agent needs a `name`",
		"name: b":                                "team.yaml:3: b needs a command",
		"name: b\nrun: missing --flag":           `team.yaml:4: cannot find a program "missing"`,
		"name: b\nrun: claude 'open":             "team.yaml:4: cannot read the command",
		"name: b\nrun: {a: b}":                   "team.yaml:4: ",
		"name: b\nrun: claude\ndispach: true":    "team.yaml:5: ",
		"name: b\nrun: claude\ncount: 0":         "team.yaml:5: count must be 1 to 200",
		"name: b\nrun: claude\ncount: 200":       "team.yaml:5: a team can have at most 200",
		"name: b\nrun: claude\ncount: three":     "team.yaml:5: ",
		"name: b\nrun: claude\nsetup: make":      "team.yaml:5: setup runs once in a new worktree",
		"name: b\nrun: claude\nworktree: true":   "team.yaml:5: not a git repository",
		"name: b\nrun: claude\nbudget_usd: -1":   "team.yaml:5: budget_usd must be more than 0",
		"name: b\nrun: claude\nbudget_usd: .nan": "team.yaml:5: ",
		"name: b\nrun: codex\nbudget_usd: 5":     "team.yaml:5: codex reports no cost",
		"run: claude\nname: ../b":                `team.yaml:4: "../b" cannot be a name`,
		"name: human\nrun: claude":               `team.yaml:3: the name "human" is reserved`,
		"name: A\nrun: claude\ncount: 1":         "team.yaml:3: line 2 already has an agent named A-1",
	} {
		text := "agents:\n  - {name: a-1, run: claude}\n  - " + strings.ReplaceAll(entry, "\n", "\n    ")
		if _, err := Parse("team.yaml", []byte(text), machine{noGit: true}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", entry, err, want)
		}
	}
}

func TestAMistakeInLandIsNamedWithItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"branch: missing":    "team.yaml:3: there is no branch missing",
		"branch: rt/task/a":  "team.yaml:3: the branches under rt/task/",
		"chek: make":         `team.yaml:3: unknown key "chek"`,
		"check: {a: b}":      "team.yaml:3: check must be text",
		"check: make #42":    "team.yaml:3: ",
		"check: # later":     "team.yaml:3: check is empty",
		"parallel: 0":        "team.yaml:3: parallel must be",
		"hold: [\"a/, b/\"]": `team.yaml:3: "a/, b/" would be one pattern`,
		"check: []":          "team.yaml:3: check is empty",
		"check: if true":     "team.yaml:3: sh cannot read this script",
		"timeout: 30":        "team.yaml:3: timeout must be a duration",
		"timeout: -5m":       "team.yaml:3: no check ends that soon",
		"timeout: 5m":        "team.yaml:3: timeout is that of the `check`",
		"review: maybe":      "team.yaml:3: expected true or false",
	} {
		if _, err := Parse("team.yaml", []byte("land:\n  setup: make\n  "+line), machine{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", line, err, want)
		}
	}
	if file, err := Parse("team.yaml", []byte("land: {check: true}"), machine{}); err != nil || file.Land.Check != "true" {
		t.Errorf("land: alone gave %+v, %v", file, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("team.yaml", data, machine{})
		if mistake, ok := errors.AsType[*yamlfile.Error](err); err != nil && (!ok || mistake.Cause == "") {
			t.Fatalf("an error with no place or cause: %#v", err)
		}
		for _, m := range file.Members {
			if m.Name == "" || len(m.Argv) == 0 {
				t.Fatalf("a member that cannot start: %+v", m)
			}
		}
	})
}

func TestTheManualListsEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, keys := range []reflect.Type{reflect.TypeFor[work.Settings](), reflect.TypeFor[entry]()} {
		for _, field := range reflect.VisibleFields(keys) {
			if key := field.Tag.Get("yaml"); field.IsExported() && !strings.Contains(string(page), "\n| `"+key+"` |") {
				t.Errorf("settings.md has no row for %q", key)
			}
		}
	}
}

func TestTheTeamFilesThatWeShowAreValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/teams.md")
	if err != nil {
		t.Fatal(err)
	}
	_, inDocs, _ := strings.Cut(string(page), "```yaml\n")
	inDocs, _, _ = strings.Cut(inDocs, "```")
	if file, err := Parse("team.yaml", []byte(inDocs), machine{}); err != nil || len(file.Members) != 4 {
		t.Errorf("%d members and %v from:\n%s", len(file.Members), err, inDocs)
	}
}
