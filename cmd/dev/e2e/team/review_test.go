package team

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
)

// prompt starts an agent that runs a script in its worktree, and waits until its turn is over.
func prompt(r *rig.Rig, name, title, script string) {
	r.T.Helper()
	r.Run("new", "--name", name, title+"\nrun: "+script+"; touch ~/done-"+name)
	rig.Eventually(r.T, "the work of "+name, func() bool { return r.TrySh("test -e ~/done-"+name).Code == 0 })
	agentOf(r, name).Is(agent.Idle)
}

func awaitOutput(r *rig.Rig, pattern, script string) {
	r.T.Helper()
	rig.Matches(r.T, pattern, func() string { return r.TrySh(script).Stdout })
}

func TestThreePromptsAreReturnedDiscardedAndLanded(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	r.Sh("seq 30 | sed 's/^/step /' >cart; git add .; git commit -qm cart")
	prompt(r, "total", "Fix the total", "sed -i.log 's/^step 20$/step twenty/' cart")
	prompt(r, "logo", "Add a logo", "echo ugly >logo")
	prompt(r, "tax", "Add tax", "echo 'one fifth' >tax")

	// A note is written, and is still there after a detach.
	user := r.Terminal(80, 24, "rt sh attach total; cat")
	user.Wait("scripted stand-in")
	user.Keys("C-b", "v")
	user.Wait(`(?s)REVIEW  total  Fix the total +1 file \+1 -1.* 20 - step 20\n +20 \+ step twenty`)
	user.Type("/twenty\rcUse digits\r")
	user.Wait(`step twenty\n +┃ you: Use digits`)
	user.Keys("C-b", "d")
	user.Wait(`\[detached\]`)
	user = r.Terminal(80, 24, "rt review total; echo back in the shell; cat")
	user.Wait(`1 note(?s:.*)step twenty\n +┃ you: Use digits`)

	// One key for each, and the next comes by itself.
	user.Keys("R")
	agentOf(r, "total").Receives("cart:20\n> step twenty\nUse digits")
	user.Wait(`(?s)REVIEW  logo.*1 file.*\+ ugly`)
	user.Keys("D")
	user.Wait(`(?s)REVIEW  tax.*1 file.*\+ one fifth`)
	user.Keys("L")
	user.Wait("Nothing waits for review")
	awaitOutput(r, "one fifth", "cat tax")
	equal(t, "sessions", names(r), "tax total")
	user.Keys("q")
	user.Wait("back in the shell")

	// The second look starts from the first, and the note has followed its line.
	r.Sh("cd ../shop.worktrees/total; { echo header; sed 's/twenty/20 or so/' cart; } >new; mv new cart")
	user = r.Terminal(80, 24, "rt review total")
	user.Wait(`(?s)since your last look.*20 - step twenty\n +21 \+ step 20 or so\n +┃ line 21 was: step twenty\n +┃ you, sent: Use digits`)
	user.Keys("s")
	user.Wait(`20 - step 20\n +21 \+ step 20 or so`)

	// What changed unseen does not land until it has been shown.
	r.Run("send", "total", "One more thing\nrun: echo surprise >extra")
	user.Wait(`(?s)changed meanwhile.*step 20 or so`)
	user.Keys("L")
	user.Wait(`(?s)1 file \+1.*since your last look.*\+ surprise.*nothing has landed`)
	equal(t, "commits", r.Sh("git log --format=%s"), "Add tax\ncart\nstart")
	user.Keys("j", "L")
	awaitOutput(r, `(?s)surprise.*header.*step 20 or so`, "cat extra cart")
	awaitOutput(r, `\A0`, "rt fs ls review-notes/sent | wc -l | tr -d ' '")
}

func TestReturnedWorkComesBackInTheSameRound(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	prompt(r, "logo", "Add a logo", "echo ugly >logo")
	prompt(r, "tax", "Add tax", "echo 'one fifth' >tax")
	user := r.Terminal(80, 24, "rt review logo")
	user.Wait(`1 file \+1(?s:.*)\+ ugly`)
	user.Type("RNot that one.\nrun: echo fine >logo")
	user.Wait(`what should change\? +Not that one\.\n +run: echo fine >logo`)
	user.Keys("Enter")
	user.Wait(`(?s)REVIEW  tax.*1 file.*\+ one fifth`)
	awaitOutput(r, "fine", "cat ../shop.worktrees/logo/logo")
	agentOf(r, "logo").Is(agent.Idle)
	user.Keys("D")
	user.Wait(`(?s)REVIEW  logo.*since your last look.*\+ fine`)
}

func TestTheSidebarHasAllThatCanBeResumedAndNoneThatWasDiscarded(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	for _, name := range []string{"ann", "bob", "cy", "dee", "eve"} {
		prompt(r, name, "Wait", "true")
	}
	r.Run("discard", "eve")
	r.Run("stop")
	r.Terminal(120, 24, "rt").Wait(`AGENTS.*\n × ann .*\n × bob .*\n × cy .*\n × dee .*\n +│.*\n TASKS`)
}

func TestAnAgentsNotesOnATaskGoBackToItsAuthor(t *testing.T) {
	user, r := landingTeam(t, `
case $id:$(printf '%s\n' "$task" | jq -r '.returned.reason // ""') in
pay:) printf 'charge()\nlog(card)\n' >pay.js ;;
pay:review) printf '%s\n' "$task" | jq -r .returned.text >~/heard; printf 'charge()\n' >pay.js ;;
*) echo "$id" >"$id.txt" ;;
esac`, "true")
	team(r, "land: {branch: main, review: true}\nagents: [{name: w, run: sh ~/worker, worktree: true}]")
	add(r, "pay")
	add(r, "spam")
	r.Run("up")
	awaitOutput(r, "spam.txt", "test -e $FS/landing/review/spam.json && rt diff spam")

	critic := newPuppet(r, "critic")
	critic.does(`echo '{"for": "pay", "file": "pay.js", "line": 2, "text": "This logs the card."}' >review-notes/open/card.json`)
	critic.does(`echo '{"for": "pay", "file": "pay.js", "line": 9, "text": "Off the end."}' >review-notes/open/far.json`)
	contains(t, critic.cannot(`echo '{"for": "pay", "lnie": 2, "text": "x"}' | rt fs write review-notes/open/typo.json`), `a note has no field "lnie"`)
	contains(t, critic.cannot("rt review pay"), "only the human can open a review")
	awaitOutput(r, `pay.js\\" ends at line 2`, "cat $FS/review-notes/open/far.json")
	critic.does("rm review-notes/open/far.json")

	terminal := r.Terminal(200, 50, "rt")
	terminal.Wait("help")
	terminal.Type("\x02:review pay\r")
	terminal.Wait(`(?s)REVIEW .* task pay.*2 \+ log\(card\)\n[ │]+┃ critic: This logs the card`)
	terminal.Keys("L")
	terminal.Wait(`land it with 1 unsent note\?`)
	terminal.Keys("n", "R")
	rig.Matches(t, `pay.js:2\n> log\(card\)\nThis logs the card. \(from critic\)`, func() string { return read(user.Dir + "/heard") })
	terminal.Wait(`REVIEW .* task spam.*1 file`)
	awaitOutput(r, `\+charge\(\)\n\z`, "test -e $FS/landing/review/pay.json && rt diff pay")
	terminal.Keys("D")
	awaitTask(r, "spam", "failed")
	terminal.Wait(`(?s)task pay.*1 file -1.*since your last look.*2 - log\(card\)`)
	terminal.Keys("q")
	terminal.WaitGone("REVIEW")

	terminal.Type("\x02:review w\r")
	terminal.Wait(`task pay.*1 file \+1`)
	terminal.Keys("L")
	awaitTask(r, "pay", "done")
	equal(t, "what landed", r.Sh("git ls-files; cat pay.js"), ".gitignore\npay.js\ncharge()")
}

func TestATaskUnderWayLandsAndASecondLookLeavesOutWhatWasMergedIn(t *testing.T) {
	_, r := landingTeam(t, `echo first >a; sleep 600`, "true")
	team(r, "land: {branch: main}\nagents: [{name: w, run: sh ~/worker, worktree: true}]")
	add(r, "slow")
	r.Run("up")
	awaitOutput(r, `\+first`, "rt diff slow")
	user := r.Terminal(80, 24, "rt")
	user.Wait("help")
	user.Keys("C-b", "t", "v")
	user.Wait(`(?s)REVIEW .* task slow.*1 file.*\+ first`)
	user.Keys("L")
	awaitTask(r, "slow", "done")
	equal(t, "what landed", r.Sh("cat a"), "first")

	r.Run("new", "Go on", "--name", "solo", "--run", "cat")
	r.Sh("echo mine >../shop.worktrees/solo/mine")
	user = r.Terminal(80, 24, "rt review solo")
	user.Wait(`(?s)1 file.*\+ mine`)
	r.Sh("echo theirs >theirs; git add theirs; git commit -qm theirs; cd ../shop.worktrees/solo; git merge -q main; echo more >>mine")
	user.Keys("r")
	user.Wait(`(?s)1 file \+1.*since your last look.*1   mine\n +2 \+ more`)
}

func TestOddFilesNeitherDisturbNorStopAReview(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Sh(`seq 50 >before; printf 'a\r\nb\r\n' >dos; git add .; git commit -qm files`)
	r.Run("new", "Make a mess", "--name", "mess", "--run", "cat")
	r.Write("../shop.worktrees/mess/long", strings.Repeat("漢\t", 500_000))
	r.Sh(`cd ../shop.worktrees/mess; mv before after; printf 'a\r\nc\r\n' >dos; printf '\0' >binary; seq 210000 >generated
		printf '\033]0;title\007\033[2J\n' >"$(printf 'e\033[2J')"; echo end >z`)
	r.Fails(1, "no worktree nope", "review", "nope")
	user := r.Terminal(200, 50, "rt review mess")
	user.Wait(`(?s)7 files.*renamed from before.*binary, or over.*2 - b +│ +2 \+ c\n.*e<U\+001B>\[2J.*<U\+001B>\]0;title<U\+0007>.*too long to show.*all 2000000 bytes`)

	// A click chooses a file, and a second click on a line writes a note on it.
	click := func(text string) {
		for y, line := range strings.Split(user.Wait(text), "\n") {
			if before, _, ok := strings.Cut(line, text); ok {
				user.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", len([]rune(before))+1, y+1))
				return
			}
		}
	}
	click("A z")
	user.Wait(`▸ A z`)
	click("end")
	click("end")
	user.Wait("note on line 1")
	user.Keys("C-c", "L")
	user.Wait(`land it with 1 file too long to show\?`)
}

func TestHeldWorkOfAPromptShowsWhatWasAskedAndSaid(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	r.Run("new", "--name", "ci", "Tidy CI\nKeep the cache.\nrun: mkdir -p .github/workflows; echo x >.github/workflows/ci.yml\nsay: No test was run.")
	rig.Matches(t, "ci says", func() string { return r.Run("needs") })
	r.Fails(1, "is held", "land", "ci")
	rig.Matches(t, `task "Tidy CI" is held.*rt review land-ci`, func() string { return r.Run("needs") })
	rig.Matches(t, `\nci .*handed in: Tidy CI`, func() string { return r.Run("ls") })
	r.Terminal(120, 35, "rt review land-ci").Wait(`Held +it changes(?s:.*)Asked +Tidy CI Keep the cache(?s:.*)Answer +No test was run`)
}
