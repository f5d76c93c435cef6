package overview

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/tui/sizes"
	vt "ragtime/tui/view/viewtest"
)

// showing opens the view on so many working agents, and on a queue with a held task and a pull request.
func showing(t testing.TB, agents int, title string) (*vt.Host, *Overview) {
	t.Helper()
	h := vt.NewHost(t)
	z := sizes.New(h.App, h)
	z.Measure = func(agent.Session) overview.Changes {
		return overview.Changes{Diffstat: git.Diffstat{Files: 1, Added: 42, Removed: 3}}
	}
	Show(h.App, h, z)
	v := h.Top().(*Overview)
	failed := &task.PR{Number: 412, State: task.PROpen, Checks: task.ChecksFailed}
	for i := range agents {
		name := fmt.Sprint("w-", i+1)
		v.all.Agents = append(v.all.Agents, overview.Agent{
			Session: agent.Session{
				Name: name, ShellID: "id-" + name, Agent: "claude", State: agent.Working, Since: time.Now().Add(-65 * time.Minute),
				Task: "t", Usage: agent.Usage{CostUSD: new(0.62)},
			},
			Work: task.Task{ID: "t", Title: title, PR: failed},
		})
	}
	v.all.Queue = []task.Task{
		{ID: "a", Title: "Skip it", State: task.Review, Held: []string{"adds a skip"}, Updated: time.Now()},
		{ID: "b", Title: "Search", State: task.Proposed, PR: failed, Updated: time.Now()},
	}
	v.all.Waiting = map[string]int{task.Review: 1, task.Proposed: 1}
	v.sift()
	h.Screen(80, 23)
	return h, v
}

func TestARowSaysHowAnAgentStandsAtEverySize(t *testing.T) {
	h, _ := showing(t, 12, "Login page")
	for _, size := range [][2]int{{120, 34}, {220, 59}} {
		vt.Want(t, h.Screen(size[0], size[1]), `12 working.*\$7\.44`, `w-12 +● working +1h05m +Login page +\+42 -3 +#412 CI failed +\$0\.62`,
			`QUEUE +1 in review, 1 proposed`, `▲ held +<1m +Skip it +held: adds a skip`, `proposed +<1m +Search +#412 CI failed`)
	}
	vt.Want(t, h.Screen(80, 23), `w-12 +● working +1h05m +Login page +\+42 -3 +#412`)
	vt.Want(t, h.Screen(45, 29), `● working +w-1 +\+42 -3 +1h05m\n +Login page +#412 CI failed`, `QUEUE`)
}

func TestEveryOneOf200AgentsCanBeReached(t *testing.T) {
	h, _ := showing(t, 200, "Login page")
	vt.Want(t, h.Screen(80, 23), `QUEUE.*↓ 186 of 200 agents`)
	h.Keys("G k k")
	vt.Want(t, h.Screen(80, 23), `▸ w-200 `)
	h.Keys("/ w - 1 3 7 enter")
	vt.Want(t, h.Screen(45, 29), `▸ ● working +w-137 `)
	h.Keys("esc o")
	vt.Want(t, h.Screen(80, 23), `▸ w-137 `, `w-136 `)
	if fmt.Sprint(h.Shown) != "[id-w-137]" {
		t.Errorf("it went to %v", h.Shown)
	}
}

func TestThereIsATimerOnlyWhileAnAgentWorks(t *testing.T) {
	_, v := showing(t, 1, "Login page")
	if v.Update(tick{v}) == nil {
		t.Error("the times of a working agent stand still")
	}
	v.agents[0].State = agent.Idle
	if v.Update(tick{v}) != nil {
		t.Error("an idle server is woken")
	}
}

func TestHostileTitlesFitAnySizeWhateverIsPressed(t *testing.T) {
	h, _ := showing(t, 5, strings.Repeat(vt.Hostile, 9))
	h.EverySize()
	random, keys := rand.New(rand.NewPCG(1, 2)), strings.Fields("j k g G tab ctrl-d ctrl-u")
	for range 100 {
		h.Keys(keys[random.IntN(len(keys))])
		h.Screen(1+random.IntN(220), 1+random.IntN(60))
	}
}

// BenchmarkRender is what each change costs a client that has the overview open.
func BenchmarkRender(b *testing.B) {
	_, v := showing(b, 200, "Login page")
	for b.Loop() {
		v.Render(220, 59)
	}
}
