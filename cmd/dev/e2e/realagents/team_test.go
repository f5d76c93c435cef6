//go:build agents && linux

package realagents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/twelve"
)

// Nobody answers a dialog, so one approval prompt would stop the run. Codex works inside its sandbox.
func TestTwelveTasksLand(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*rig.Rig) rig.Result{
		"mounted": func(r *rig.Rig) rig.Result { return r.Try("mount") },
		"no FUSE": (*rig.Rig).StartWithoutFUSE,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.Run("stop")
			if started := start(l.Rig); started.Code != 0 {
				t.Fatal(started.Stderr)
			}
			m := &workers{home: l.Dir, never: t.Context().Done(), plans: map[string]*plan{}}
			l.model.Think(m.think)
			project := *l.Rig
			project.Dir = l.project
			project.Sh("echo '*.log' >.gitignore; git init -q -b main; git add .; git commit -qm start")
			twelve.Land(&project, twelve.Team{
				Agents: `
  - {name: claude, count: 2, run: "claude --permission-mode manual --allowedTools 'Bash(sh:*)'", dispatch: true, worktree: true}
  - {name: codex, run: codex, dispatch: true, worktree: true}`,
				Start:   func() rig.Result { return start(l.Rig) },
				Welcome: func() { l.ready("codex") },
			})

			list := l.Run("log", "tasks", "--limit", "0")
			for _, name := range []string{"claude-1", "claude-2", "codex"} {
				if !regexp.MustCompile(name + ` .*\bmove`).MatchString(list) {
					t.Errorf("%s finished no task:\n%s", name, list)
				}
			}
			if !slices.ContainsFunc(l.model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(r.News, "with these notes: mind the checkout") }) {
				t.Error("no model was given the notes of checkout")
			}
		})
	}
}

// workers is a model that does as each brief says, in the brief's own words.
type workers struct {
	home  string
	never <-chan struct{}
	plans map[string]*plan // by worker
}

// plan is what a worker has yet to do for a task.
type plan struct {
	id    string
	steps []mockmodel.Step
	read  bool // the last step read the task
}

var (
	whoAmI     = regexp.MustCompile(`You are (claude-\d|codex),`)
	briefStart = regexp.MustCompile(`Task (\w+) is now yours`)
	briefMove  = regexp.MustCompile(`(?m)^mv (\S+) \S+`)
	briefCall  = regexp.MustCompile(`(?m)the MCP tool "(\w+)" of ragtime, with (\{.*\})$`)
	// A CLI may show the model a tool's result as a string of JSON.
	attemptsField = regexp.MustCompile(`attempts\\*": (\d)`)
	reasonField   = regexp.MustCompile(`reason\\*": \\*"(\w+)`)
)

func (w *workers) think(request mockmodel.Request) (step mockmodel.Step) {
	me := firstMatch(whoAmI, request.All)
	if briefs := briefStart.FindAllStringSubmatchIndex(request.News, -1); briefs != nil {
		brief := request.News[briefs[len(briefs)-1][0]:]
		w.plans[me] = planOf(strings.Split(me, "-")[0], brief)
		step, w.plans[me].steps = w.plans[me].steps[0], w.plans[me].steps[1:]
		return step
	}
	p := w.plans[me]
	switch {
	case p == nil || len(p.steps) == 0:
	case p.read:
		attempts := cmp.Or(firstMatch(attemptsField, request.News), "0")
		p.read, step.Shell = false, strings.TrimSpace(fmt.Sprintf("sh %s/work %s %s %s", w.home, p.id, attempts, firstMatch(reasonField, request.News)))
		if p.id == twelve.Fatal && attempts == "0" {
			p.steps = []mockmodel.Step{{After: w.never}}
		}
	default:
		step, p.steps = p.steps[0], p.steps[1:]
	}
	return step
}

// planOf reads the task, leaves notes and finishes it.
func planOf(cli, brief string) *plan {
	p := &plan{id: firstMatch(briefStart, brief), read: true}
	notes := input{"notes": "mind the " + p.id}
	if move := briefMove.FindStringSubmatch(brief); move != nil {
		p.steps = []mockmodel.Step{{Shell: "cat " + move[1]}, {Shell: fmt.Sprintf(`echo '{"notes":%q}' > %s`, notes["notes"], move[1])}, {Shell: move[0]}}
	}
	for _, call := range briefCall.FindAllStringSubmatch(brief, -1) {
		var args input
		_ = json.Unmarshal([]byte(call[2]), &args) // the tool would refuse what is left
		if fields, ok := args["fields"].(input); ok {
			maps.Copy(fields, notes)
		}
		p.steps = append(p.steps, habitsOf[cli].callMCP(call[1], args))
	}
	return p
}

func firstMatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
