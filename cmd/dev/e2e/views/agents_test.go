package views_test

import (
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

const removeBuild = `"tool_name":"Bash","tool_input":{"command":"rm -rf build"}`

func TestNeedsYouGoesToTheOldestAndThenOn(t *testing.T) {
	u := attach(t)
	ann, bob := u.startAgent("ann"), u.startAgent("bob")
	bob.hook("PermissionRequest", removeBuild)
	u.Wait(`! bob +needs you(?s:.*)1 needs you`)
	ann.hook("PermissionRequest", removeBuild)
	u.Wait(`2 need you`)
	for _, name := range []string{"bob", "ann", "bob"} {
		u.Keys("C-b", "!")
		u.Wait(`screen of ` + name)
	}
}

func TestMailToTheHumanIsReadAndAnswered(t *testing.T) {
	u := attach(t)
	u.Run("sh", "new", "--name", "ann", "--", "sh", "-c", `rt send human 'Which port?'; cat`)
	u.Wait(`! ann → you.*\n +Which port\?(?s:.*)1 needs you`)
	u.Type("\x02!rUse 8080\r")
	u.Wait(`ann ✉ 1(?s:.*)◌ you → ann.*\n +Use 8080.*\n ✓ ann → you`)
	u.WaitGone(`needs you`)
}

func TestAMessageGetsItsReceiptAtTheEndOfTheTurn(t *testing.T) {
	u := attach(t)
	ann := u.startAgent("ann")
	u.Type("\x02mn\r--rebase first\r")
	u.Wait(`you → ann +◌ waiting(?s:.*)--rebase first`)
	ann.hook("Stop", `"stop_hook_active":false`)
	u.Wait(`you → ann +✓ delivered`)
}

func TestTheTraceFollowsToolCalls(t *testing.T) {
	u := attach(t)
	ann := u.startAgent("ann")
	u.Keys("C-b", "e")
	u.Wait(`TRACE(?s:.*)ann +prompt +begin`)
	ann.hook("PreToolUse", removeBuild)
	u.Wait(`▸ .*ann +Bash +rm -rf build(?s:.*)ann, shell \w+`)
	ann.hook("PostToolUseFailure", removeBuild+`,"error":"build is busy"`)
	ann.hook("Stop", `"last_assistant_message":"It is\nbusy."`)
	u.Wait(`prompt +begin *\n.*Bash +rm -rf build +build is busy × failed.*\n▸ .*answer +It is busy\.`)
	rig.Matches(t, `prompt +begin.*\n.*Bash +rm -rf build +→ failed +build is busy.*\n.*answer +It is busy`, func() string { return u.Run("log", "--agent", "ann") })
	u.Keys("o")
	u.Wait(`screen of ann`)
}

func TestAClickOnAnAgentShowsItsPane(t *testing.T) {
	u := attach(t)
	u.startAgent("ann")
	u.Wait(`\A AGENTS.*\n ● ann`)
	u.Type("\x1b[<0;5;2M\x1b[<0;5;2m")
	u.Wait(`screen of ann`)
}
