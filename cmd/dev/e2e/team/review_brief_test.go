package team

import (
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestTheReviewOfAHeldTaskSaysWhatItsWorkerDid(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	team(r, "land: {branch: main, check: 'true', confine: false, hold: [pay.js]}\nagents: [{name: w, run: claude, worktree: true, dispatch: true}]")
	r.Sh("git add .; git commit -qm team")
	r.Write("../pay", `echo 'charge()' >pay.js; rt tool update tasks/active/pay.json '{"notes": "I could not run the tests"}'; rt task move pay done`)
	r.Run("task", "add", "Take payments", "--id", "pay", "--state", "pending", "--body", "Cards only.\nrun: sh ~/pay\nsay: Shall I add PayPal?")
	r.Run("task", "add", "Next", "--state", "pending", "--body", "run: rt task move next done\nsay: That was another task.")
	r.Run("up")
	awaitTask(r, "pay", "review")
	rig.Eventually(t, "its next answer", func() bool { return agentOf(r, "w").Status().LastAnswer == "That was another task." })

	user := r.Terminal(120, 35, "rt review pay")
	user.Wait(`(?s)Take payments.*held +L approves.*Held +.*pay.js.*Asked +Cards only.*Notes +I could not run the tests.*Answer +Shall I add PayPal\?.*Check +has yet to run: true`)

	// It is in no worktree any more, so the shell gets a copy.
	user.Type("!")
	user.Wait(`a copy, whose edits do not land`)
	user.Type("echo $(cat pay.js) at $RAGTIME_PORT; read _; exit\r")
	user.Wait(`charge\(\) at \d+`)
	user.Keys("Enter")
	user.WaitGone(`a copy`)

	user.Keys("S", "C-u")
	user.Type("Charge cards\r")
	user.Wait(`Subject +Charge cards`)
	user.Keys("L")
	awaitOutput(r, `\ACharge cards`, "git log -1 --format=%s")
	awaitOutput(r, `\A0`, "git worktree list | grep -c review-")
}

func TestTheEditorOpensAtTheLineAndItsEditIsNoticed(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	prompt(r, "total", "Fix the total", "seq 5 >'my cart'")
	r.Write("../editor", `echo "edited at $1" >>"$2"`)
	user := r.Terminal(80, 24, `EDITOR="sh $HOME/editor" rt review total`)
	user.Wait(`(?s)1 file \+5.*Check +none is set.*5 \+ 5`)
	user.Keys("j", "j", "j", "e")
	user.Wait(`changed meanwhile`)
	user.WaitGone(`╭`)
	user.Keys("r")
	user.Wait(`6 \+ edited at \+3`)
}
