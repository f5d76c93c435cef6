package agents

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

func TestAWorkerNeedsYouForAQuestionAndNotBetweenTasks(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	addRule(r, "phone", "{event: needs-you}", `agents.nudge("log", event.reason + " " + event.text)`)
	log := sessions.StandIn(r, "log")
	r.Write(filepath.Join("shop", ".ragtime", "team.yaml"), "agents: [{name: w, run: claude, dispatch: true}]")
	r.Sh("cd shop; rt trust; rt up; rt task add First --id a --state pending --body 'say: It is done.\nrun: rt task move a done'")
	w := sessions.Of(r, "w")
	w.Until("it has finished", func() bool { s := w.Status(); return s.LastAnswer == "It is done." && s.State == agent.Idle })
	log.Submit("say: Hello.") // its item is raised after any of the worker's
	if needs := rig.Matches(t, "log says: Hello", func() string { return r.Run("needs") }); strings.Contains(needs, " w ") {
		t.Errorf("a worker between tasks needs you:\n%s", needs)
	}
	r.Sh("cd shop; rt task add Second --id b --state pending --body 'say: Cents or euros?'")
	log.Receives("question w asks: Cents or euros?")
}

func TestTheEndOfALimitIsReadInThePanesTimeZone(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	r.Run("sh", "new", "--name", "a", "--env", "TZ=Asia/Kathmandu", "--", "claude")
	p := sessions.Of(r, "a")
	p.Is(agent.Idle)
	end := time.Now().Add(time.Hour).In(time.FixedZone("Nepal", 5*3600+45*60))
	p.Submit("limit: resets " + end.Format("3:04pm"))
	p.Until("the limit has an end", func() bool { return !p.Status().Until.IsZero() })
	if until := p.Status().Until; until.Sub(end).Abs() > time.Minute {
		t.Errorf("it ends at %s; want %s", until, end)
	}
}
