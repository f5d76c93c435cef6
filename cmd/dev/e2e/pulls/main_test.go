package pulls

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/fakegithub"
	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// worker notes each task as it gets it in ~/heard. It then runs ~/work, which a test may replace at any time.
const worker = `while task=$(rt task next --wait); do
	set -- $(printf '%s\n' "$task" | jq -r '.id, .attempts // 0, .returned.reason // ""')
	printf '%s\n' "$task" | jq -r '"== \(.id) \(.returned.reason // "new")", .returned.text // empty' >>~/heard
	sh ~/work "$@"
	rt task move "$1" done
done`

// addLine is the usual ~/work.
const addLine = `echo "${3:-new}" >>"$1.txt"`

func newShop(t *testing.T) Shop {
	t.Parallel()
	need.Programs(t, "jq")
	s := Clone(rig.New(t), "shop")
	s.Write("../worker", worker)
	s.Write("../work", addLine)
	return s
}

// up starts one worker. land is more of the team file's `land:`.
func (s Shop) up(land string) Shop {
	s.Write(".ragtime/team.yaml", fmt.Sprintf("land: {branch: main, via: pr, %s}\nagents: [{name: w, run: sh ~/worker, worktree: true}]", land))
	s.Sh("rt trust; rt up")
	return s
}

func (s Shop) add(id string) { s.Run("task", "add", "Do "+id, "--id", id, "--state", "pending") }

// await waits until a task's state and the status of its pull request read so, as in "proposed #1 no CI yet".
func (s Shop) await(id, want string) (t Record) {
	s.T.Helper()
	s.Until(id+" is "+want, func() bool { t = s.Task(id); return t.State+" "+t.PR.Status() == want })
	return t
}

// propose makes a task, and waits for its pull request.
func (s Shop) propose(id string) fakegithub.Pull {
	s.T.Helper()
	s.add(id)
	s.Until(id+" is proposed", func() bool { return s.Task(id).State == "proposed" })
	return s.GitHub.Pulls()[s.Task(id).PR.Number-1]
}

// round does something, and waits until the task of that pull request has been sent to it again.
func (s Shop) round(number int, do func(head string)) fakegithub.Pull {
	s.T.Helper()
	was := s.GitHub.Pulls()[number-1]
	id, rounds := strings.TrimPrefix(was.Branch, "rt/task/"), strings.Count(s.heard(), "== ")
	do(was.Head)
	s.Until("another round of "+id, func() bool { return strings.Count(s.heard(), "== ") > rounds && s.Task(id).State == "proposed" })
	return s.GitHub.Pulls()[number-1]
}

// looked waits until the server has made a whole look that began after this call.
func (s Shop) looked() {
	s.T.Helper()
	glances := func() (n int) {
		for _, r := range s.GitHub.Requests() {
			if r.Name == "Glance" {
				n++
			}
		}
		return n
	}
	before := glances()
	// The first may be of a look that had begun already, and the third shows that the second's has ended.
	s.Until("three more glances", func() bool { return glances() >= before+3 })
}

func (s Shop) heard() string {
	text, _ := os.ReadFile(s.Dir + "/../heard") // nothing, at first
	return string(text)
}

func (s Shop) needs() string { return s.Run("needs") }

func (s Shop) needsNothing() {
	s.T.Helper()
	s.Until("nothing needs the human", func() bool { return s.needs() == "" })
}

// needsYou waits until `rt needs` has a text, and requires it to be there once.
func (s Shop) needsYou(text string) {
	s.T.Helper()
	s.Until("rt needs has "+text, func() bool { return strings.Contains(s.needs(), text) })
	Equal(s, "times that rt needs has "+text, strings.Count(s.needs(), text), 1)
}

func failure(log string) fakegithub.Check { return fakegithub.Check{Conclusion: "FAILURE", Log: log} }
