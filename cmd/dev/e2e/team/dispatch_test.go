package team

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/dev/e2e/twelve"
	"ragtime/mux/agent"
)

// agentRepository is a repository whose claude is the scripted stand-in, with
// ~/obey, which does what a brief says and notes its task.
func agentRepository(r *rig.Rig, name string) *rig.Rig {
	sessions.InstallStandIn(r)
	r.Write("obey", `#!/bin/sh
	finish=$(grep '^mv /') || exit 0
	set -- $finish
	id=$(basename "$2" .json)
	touch "$id.txt"
	if [ "$id" = `+twelve.Fatal+` ] && mkdir "$HOME/once"; then echo "$RAGTIME_SESSION" >"$HOME/victim"; exec sleep 600; fi
	echo "{\"notes\": \"mind the $id\"}" >"$2"
	$finish`)
	return repository(r, name)
}

// agentOf returns a member's session. The stand-in keeps its context in the user's home.
func agentOf(r *rig.Rig, name string) sessions.Pane {
	user := *r
	user.Dir = filepath.Dir(r.Dir)
	return sessions.Of(&user, name)
}

func TestDispatchFinishesTwelveTasksThoughAnAgentIsKilled(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		shop := agentRepository(r, "shop")
		team(shop, "agents: [{name: w, count: 3, run: claude --on-text ../../obey, dispatch: true, worktree: true}]")
		twelve.Add(shop)
		shop.Run("up")
		victim := strings.TrimSpace(rig.Matches(t, `w-\d\n`, func() string { return read(r.Dir + "/victim") }))
		rig.Check(t, syscall.Kill(running(r)[victim].PID, syscall.SIGKILL))
		twelve.Check(shop, victim)

		all := tasks(r)
		heir := agentOf(shop, all[twelve.Fatal].Owner)
		heir.Receives("An earlier try's work, in 1 file, is in your worktree")
		agentOf(shop, all["release"].Owner).Receives("It builds on docs, which " + all["docs"].Owner + " finished, with these notes: mind the docs")
		equal(t, "commits", shop.Sh("git rev-list --count main..rt/landed"), "12")
	})
}

func TestALongFirstPromptArrivesWholeAndBeforeAnyTask(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		r = agentRepository(r, "shop")
		prompt := strings.TrimSpace(strings.Repeat("Mind the 'quotes' and $(these), 世界.\n", 220))
		team(r, fmt.Sprintf("agents: [{name: w, run: claude --on-text ../obey, dispatch: true, prompt: %q}]", prompt))
		add(r, "a")
		r.Run("up")
		awaitTask(r, "a", "done")
		w := agentOf(r, "w")
		w.Receives(prompt)
		w.HasRead(2)
		if text := w.Context(); strings.Index(text, "Task a is now yours") < strings.Index(text, prompt) {
			t.Errorf("the task came first:\n%.500s", text)
		}
	})
}

func TestAnAgentThatStopsOnATaskIsRemindedOnceAndThenNeedsTheHuman(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	w := sessions.StandIn(r, "w")
	r.Run("task", "add", "Fix login", "--id", "login")
	r.Fails(1, "the sessions are w", "task", "give", "login", "nobody")
	r.Run("task", "give", "login", "w")
	w.Receives("Task login is now yours: Fix login")
	w.Receives("You still hold task login")
	screen := r.Terminal(120, 30, "rt")
	screen.Wait(`needs? you`)
	screen.Keys("C-b", "!")
	screen.Wait(`w was reminded of task "Fix login`)
	w.Receives("You still hold task login")
	rig.Matches(t, `\AKIND.*\nwaiting .*w was reminded of task "Fix login".*\s*\z`, func() string { return r.Run("needs") })
	rig.Matches(t, `\nw +stalled .*Fix login`, func() string { return r.Run("ls") })
}

func TestAnAgentThatQuitsInALivingShellLosesItsTask(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	sessions.InstallStandIn(r)
	add(r, "a")
	w := sessions.Of(r, r.Run("sh", "new"))
	w.Keys("claude\r")
	w.Is(agent.Idle)
	w.Submit("run: mv $RAGTIME_FS/ready/a.json $RAGTIME_FS/tasks/active/")
	w.Receives("You still hold task a")
	w.Is(agent.Idle)
	w.Submit("/exit")
	equal(t, "attempts", awaitTask(r, "a", "pending").Attempts, 1)
	w.Is(agent.Shell)
}

func TestUpResumesAnAgentAndGivesItItsTaskBack(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.Mounted(t), "shop")
	team(r, "agents: [{name: w, run: claude, prompt: Be brief.}]")
	r.Run("up")
	w := agentOf(r, "w")
	w.Receives("Be brief.")
	add(r, "a")
	r.Run("task", "give", "a", "w")
	w.Receives("You still hold task a")
	w.Is(agent.Idle)
	conversation := w.Status().Conversation

	r.Run("stop")
	contains(t, r.Run("up"), "w resumed")
	w.Until("it has the task again", func() bool { return strings.Count(w.Context(), "Task a is now yours") == 2 })
	w.Receives("Be brief.")
	equal(t, "conversation", w.Status().Conversation, conversation)
	equal(t, "attempts", awaitTask(r, "a", "active").Attempts, 0)
}

func TestUpStartsAfreshAnAgentThatCannotResume(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.Mounted(t), "shop")
	team(r, "agents: [{name: w, run: claude, prompt: Be brief.}]")
	r.Run("up")
	w := agentOf(r, "w")
	w.HasRead(1)
	w.Is(agent.Idle)
	r.Run("stop")

	forgetful := *r
	forgetful.Write("bin/claude", "#!/bin/sh\necho no such conversation; exit 1")
	forgetful.Env = append(slices.Clone(r.Env), "PATH="+r.Dir+"/bin:"+r.Sh("echo $PATH"))
	contains(t, forgetful.Run("up"), "w resumed")
	w.Is(agent.Exited)
	contains(t, r.Run("up"), "w started")
	w.Until("it has its prompt again", func() bool { return strings.Count(w.Context(), "Be brief.") == 2 })
}

func TestABudgetStopsNewWorkUntilItIsRaised(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.Mounted(t), "shop")
	const file = "agents: [{name: w, run: claude --on-text ../obey, dispatch: true, budget_usd: %d}]"
	team(r, fmt.Sprintf(file, 5))
	r.Run("up")
	w := agentOf(r, "w")
	w.Is(agent.Idle)
	r.Run("send", "w", "usage: 10 5.25")
	screen := r.Terminal(120, 30, "rt")
	w.Until("it has spent", func() bool { s := w.Status(); return s.CostUSD != nil && *s.CostUSD > 5 && s.State == agent.Idle })
	screen.Wait(`needs? you`)
	screen.Keys("C-b", "!")
	screen.Wait(`w has spent \$5.25 of its budget of \$5.00`)
	add(r, "a")
	equal(t, "state", tasks(r)["a"].State, "pending")
	r.Fails(1, "gets no new task", "task", "give", "a", "w")
	r.Run("sh", "kill", "w")
	r.Run("up")
	r.Fails(1, `has spent \$5.25`, "task", "give", "a", "w")

	team(r, fmt.Sprintf(file, 10))
	r.Run("up")
	awaitTask(r, "a", "done")
}

func TestANearlyFullContextIsToldOnceToWrapUp(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	w := sessions.StandIn(r, "w")
	r.Run("send", "w", "usage: 90 1")
	w.Receives("wrap up, context window is getting full")
	r.Run("send", "w", "usage: 95 1")
	w.Until("it is fuller", func() bool { return *w.Status().ContextPercent == 95 })
	r.Run("send", "w", "the last", "--wait")
	w.Receives("the last")
	w.Receives("wrap up")
}

func TestTwoAgentsThatAnswerEachOtherForeverArePaused(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		const answer = `grep -q thanks && rt send %s thanks`
		a := sessions.StandIn(r, "a", "--on-text", fmt.Sprintf(answer, "b"))
		b := sessions.StandIn(r, "b", "--on-text", fmt.Sprintf(answer, "a"))
		for round := 1; round <= 2; round++ {
			r.Run("send", "a", "thanks")
			rig.Eventually(t, "a refusal", func() bool { return strings.Count(read(r.FS("errors")), "is paused") == round })
			a.HasRead(11 * round)
			b.HasRead(10 * round)
		}
	})
}
