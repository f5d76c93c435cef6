package sidebar

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/team/overview"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/tui/view"
	vt "ragtime/tui/view/viewtest"
)

const width, height = 26, 23

func entered(h *vt.Host) *Sidebar {
	s := New(h.App, h)
	s.Enter("")
	return s
}

func atRest(t *testing.T, h *vt.Host, sessions ...agent.Session) string {
	t.Helper()
	s := New(h.App, h)
	s.Update(view.Everything)
	for i := range sessions {
		sessions[i].ShellID = sessions[i].Name
	}
	s.sessions = sessions
	return vt.Text(t, s.Render(width, height), width, height)
}

func TestEmptyListsSayWhatToPress(t *testing.T) {
	vt.Want(t, atRest(t, vt.NewHost(t)), `AGENTS\n ctrl-b n starts one`, `TASKS\n ctrl-b t, n adds one`, `MESSAGES\n ctrl-b m writes one`)
}

func TestAgentsShowStateTaskAndMail(t *testing.T) {
	vt.Want(t, atRest(t, vt.NewHost(t),
		agent.Session{Name: "lead", Agent: "claude", State: agent.Working, Task: "plan"},
		agent.Session{Name: "ann", Agent: "codex", State: agent.NeedsYou},
		agent.Session{Name: "a-shell-with-a-very-long-name", State: agent.Shell, Unread: 2},
		agent.Session{Name: "old-shell", State: agent.Exited},
		agent.Session{Name: "plain-shell", State: agent.Shell, Interactive: true},
	), `● lead +plan\n ! ann +needs you\n \$ a-shell-\S+… ✉ 2\n\n`)
}

func TestAgentsAreListedByProjectWithTheirWorkAndWhatHoldsThemUp(t *testing.T) {
	h := vt.NewHost(t)
	h.App.Attention.Set(attention.Finished, "ann", "a", "ann has finished its turn")
	s := New(h.App, h)
	s.Update(view.Everything)
	s.Sizes.Measure = func(agent.Session) overview.Changes {
		return overview.Changes{Diffstat: git.Diffstat{Files: 2, Added: 12, Removed: 3}}
	}
	until := time.Now().Add(time.Hour)
	s.sessions = []agent.Session{
		{Name: "ann", ShellID: "a", Agent: "claude", State: agent.Idle, Project: "/shop", Branch: "rt/ann"},
		{Name: "bob", ShellID: "b", Agent: "codex", State: agent.Limited, Until: until, Project: "/blog"},
		{Name: "cy", ShellID: "c", Agent: "claude", State: agent.Idle, NoHooks: "run rt setup", Project: "/shop",
			Usage: agent.Usage{ContextPercent: new(0.0), Model: "opus"}},
	}
	vt.Want(t, vt.Text(t, s.Render(width, height), width, height),
		`blog\n ◔ bob +until `+until.Format("15:04"), `shop\n ◆ ann +finished\n +rt/ann +\+12 -3\n ○ cy +no hooks`, `^ +opus$`)
}

func TestWorkIsMeasuredOnlyAfterItsAgentHasDoneSomething(t *testing.T) {
	h := vt.NewHost(t)
	s, measured := New(h.App, h), 0
	s.Sizes.Measure = func(agent.Session) overview.Changes { measured++; return overview.Changes{} }
	for i, step := range []struct {
		state  agent.State
		since  int64
		detail string
		want   int
	}{{agent.Idle, 1, "", 1}, {agent.Idle, 1, "", 1}, {agent.Working, 2, "", 1}, {agent.Working, 2, "Edit", 1}, {agent.Idle, 3, "", 2}, {agent.Idle, 3, "", 2}} {
		s.sessions = []agent.Session{{ShellID: "a", Agent: "claude", Project: "/shop", State: step.state, Since: time.Unix(step.since, 0), Detail: step.detail}}
		if s.Render(width, height); measured != step.want {
			t.Fatalf("measured %d times after step %d", measured, i)
		}
	}
}

func TestEveryStateShowsAndWhatIsDoneFoldsAway(t *testing.T) {
	h := vt.NewHost(t)
	h.Rule(`name: qa
vfs: [{root: qa, table: tasks, dirs: [{name: waiting, filter: {state: testing}}]}]
match: {event: vfs-write, vfs_path: tasks/inbox/go.json}
actions:
  - type: starlark
    script: |
      size = {"files": 1, "added": 5, "removed": 2}
      for id, fields in {
          "tested": {"state": "testing"},
          "back": {"state": "pending", "returned": {"reason": "conflict"}},
          "shipped": {"state": "done", "landed": "abcdef012345", "diffstat": size, "cost_usd": 1.5},
      }.items():
          db.table("tasks").upsert(id, fields)
`)
	h.Write("tasks/inbox/go.json")
	text := atRest(t, h)
	vt.Want(t, text, `testing 1\n +tested`, `↩ back\n +returned: conflict`, `done 1$`)
	vt.WantNo(t, text, `shipped`)
	s := entered(h)
	vt.Want(t, h.Screen(width, height), `shipped\n +\+5 -2 abcdef0 \$1.50`)
	s.tasks.Filter(h, "nothing has this")
	vt.Want(t, fmt.Sprint(s.tasks.Progress()), `^\{1 4 \[\{testing 1\} \{returned 1\}\]\}$`)
}

// patient is a host that holds background work until it is told to do it.
type patient struct {
	*vt.Host
	work []func() func()
}

func (p *patient) Background(work func() func()) { p.work = append(p.work, work) }

func TestASlowFilterSelectsNothingAndYieldsToALaterOne(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/apple.json")
	h.Write("tasks/inbox/pear.json")
	s, slow := entered(h), &patient{Host: h}
	s.tasks.Filter(slow, "apple")
	vt.Want(t, h.Screen(width, height), `searching`)
	h.Keys("x")
	s.tasks.Filter(slow, "pear")
	found := slow.work[1]()
	h.Write("tasks/inbox/pear-2.json")
	found()
	slow.work[0]()()
	vt.Want(t, h.Screen(width, height), `inbox 2\n▸ +pear\n +pear-2`)
	h.WantFile("tasks/inbox/apple.json")
}

func TestTheInboxSaysThatATeamWillNotTakeFromIt(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json")
	vt.Want(t, atRest(t, h), `inbox 1$`)
	vt.Want(t, atRest(t, h, agent.Session{Name: "w", State: agent.Idle, Team: agent.Team{Member: "w"}}), `inbox 1 not handed out$`)
}

func TestAnAgentThatNeedsYouIsNeverCutOff(t *testing.T) {
	var sessions []agent.Session
	for i := range 50 {
		sessions = append(sessions, agent.Session{Name: fmt.Sprint("w", i), Agent: "claude", State: agent.Working})
	}
	sessions[49].State = agent.NeedsYou
	vt.Want(t, atRest(t, vt.NewHost(t), sessions...), `! w49`, `and \d+ more`, `TASKS`, `MESSAGES`)
}

func TestTheSelectionFollowsATaskThatMoves(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json", "title", "First")
	h.Write("tasks/inbox/b.json", "title", "Second")
	entered(h)
	vt.Want(t, h.Screen(width, height), `▸ +First`)
	for _, step := range [][2]string{{">", "pending"}, {">", "active"}, {"<", "pending"}, {"5", "done"}, {"6", "failed"}, {">", "failed"}} {
		h.Keys(step[0])
		h.WantFile("tasks/" + step[1] + "/a.json")
		vt.Want(t, h.Screen(width, height), step[1]+` 1.*\n▸ +First`)
	}
	if err := h.App.Score.Rename(vt.Elsewhere, "tasks/failed/a.json", "tasks/blocked/a.json", false); err != nil {
		t.Fatal(err)
	}
	h.Refresh()
	vt.Want(t, h.Screen(width, height), `blocked 1.*\n▸ +First`)
}

func TestEveryTaskOfALongListCanBeReached(t *testing.T) {
	h := vt.NewHost(t)
	for i := range 90 {
		h.Write(fmt.Sprintf("tasks/pending/t%d.json", i))
	}
	h.Write("tasks/inbox/last.json")
	entered(h)
	for i := range 90 {
		vt.Want(t, h.Screen(width, height), fmt.Sprintf(`▸ +t%d$`, i), `pending 90 …`)
		h.Keys("j")
	}
	vt.Want(t, h.Screen(width, height), `▸ +last`)
}

func TestTheSelectionFollowsIntoALongList(t *testing.T) {
	h := vt.NewHost(t)
	for i := range 60 {
		h.Write(fmt.Sprintf("tasks/pending/t%d.json", i))
	}
	h.Write("tasks/active/newest.json")
	entered(h)
	h.Keys("<")
	vt.Want(t, h.Screen(width, height), `▸ +newest`, `pending 61`)
	h.Keys("1")
	h.WantFile("tasks/inbox/newest.json")
}

func TestNewDeleteAndUndo(t *testing.T) {
	h := vt.NewHost(t)
	entered(h)
	for range 2 {
		h.Keys("n")
		h.Answer(`Fix "login" ../now`)
	}
	if title := h.WantFile("tasks/inbox/fix-login-now-2.json").Text("title"); title != `Fix "login" ../now` {
		t.Errorf("title = %q", title)
	}
	h.Keys("x")
	vt.Want(t, h.Screen(width, height), `inbox 1`, `▸ +Fix`)
	h.Keys("u >")
	h.WantFile("tasks/pending/fix-login-now-2.json")
	h.WantFile("tasks/inbox/fix-login-now.json")
}

func TestARulesRefusalIsShownAndKeepsTheTitle(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json")
	h.Rule("name: frozen\nmatch: {event: vfs-move|vfs-write, vfs_path: tasks/**}\nactions:\n  - {type: starlark, script: reject('not today')}\n")
	entered(h)
	h.Keys("5")
	vt.Want(t, h.Failure, `not today`)
	h.WantFile("tasks/inbox/a.json")
	h.Keys("n")
	h.Answer("A long title")
	vt.Want(t, h.Screen(80, 1), `A long title`)
}

func TestTheFilterMatchesValuesAndStaysLive(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json", "title", "Update the docs")
	h.Write("tasks/inbox/b.json", "title", "Fix login")
	entered(h)
	h.Keys("/")
	h.Answer("update")
	h.Write("tasks/pending/c.json", "title", "Ship", "notes", "UPDATE first")
	h.Write("tasks/pending/d.json", "title", "Other")
	h.Refresh()
	vt.Want(t, h.Screen(width, height), `/update`, `▸ +Update the docs`, `Ship`)
	vt.WantNo(t, h.Screen(width, height), `login|Other`)
	h.Keys("x")
	vt.WantNo(t, h.Screen(width, height), `the docs`)
}

func TestTheSidebarCanKeepToItsProject(t *testing.T) {
	h := vt.NewHost(t)
	if err := os.Mkdir(filepath.Join(h.Dir, ".ragtime"), 0o700); err != nil {
		t.Fatal(err)
	}
	h.Write("tasks/inbox/theirs.json", "project", "/elsewhere")
	h.Write("tasks/inbox/anyones.json")
	entered(h)
	h.Keys("n")
	h.Answer("ours")
	h.Keys("p")
	vt.Want(t, h.Screen(width, height), `inbox 2`, `anyones`, `ours`)
	vt.WantNo(t, h.Screen(width, height), `theirs`)
	h.Keys("p")
	vt.Want(t, h.Screen(width, height), `theirs`)
}

func TestDetailsShowFieldsAndHistory(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json", "title", "Fix login", "notes", "use JWT")
	h.Write("tasks/inbox/a.json", "title", "Fix login", "notes", "use cookies")
	entered(h)
	h.Keys("enter >")
	h.Refresh()
	vt.Want(t, h.Screen(80, 23), `tasks/pending/a.json`, `notes +use cookies`, `human moved it to pending.*task-state`,
		`notes: use JWT → use cookies`, `human created it in inbox`)
}

func TestKeysInDetailsNeverReachAnotherTask(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json")
	h.Write("tasks/inbox/b.json")
	entered(h)
	h.Keys("enter x x >")
	h.Refresh()
	vt.Want(t, h.Screen(80, 23), `has been deleted`)
	h.WantFile("tasks/inbox/b.json")
}

func TestAClickSelectsATask(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/one.json")
	h.Write("tasks/inbox/two.json")
	entered(h)
	h.Click(width, height, "two")
	vt.Want(t, h.Screen(width, height), `▸ +two`)
}

func TestTheWheelScrollsTasksWithoutTakingTheKeys(t *testing.T) {
	h := vt.NewHost(t)
	for i := range 30 {
		h.Write(fmt.Sprintf("tasks/pending/t%d.json", i))
	}
	s := New(h.App, h)
	s.Update(view.Everything)
	s.Render(width, height)
	s.Update(tea.MouseWheelMsg{Y: 8, Button: tea.MouseWheelDown})
	vt.Want(t, vt.Text(t, s.Render(width, height), width, height), `pending 30 …\n +t1$`)
	if h.Top() != nil {
		t.Error("the sidebar took the keys")
	}
}

func TestTheKeySheetNamesTheStates(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/inbox/a.json")
	entered(h)
	h.Keys("?")
	vt.Want(t, h.Screen(80, 23), `1-6 +move it to inbox, pending, active, blocked, done, failed`)
}

func TestHostileTextFitsAnySize(t *testing.T) {
	h := vt.NewHost(t)
	h.Write("tasks/active/a.json", "title", vt.Hostile, "priority", "high", vt.Hostile, vt.Hostile)
	h.Write("messages/ann/inbox/m.json", "text", vt.Hostile)
	s := entered(h)
	s.sessions = []agent.Session{{Name: vt.Hostile, State: agent.Working, Task: vt.Hostile, Unread: 1}}
	h.EverySize()
	h.Keys("enter")
	h.EverySize()
}
