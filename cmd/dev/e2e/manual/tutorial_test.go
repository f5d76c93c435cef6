package manual

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// tutorialStep finds what the page has its reader do or see: a command with its output, keys, text to type, or words on the screen.
var tutorialStep = regexp.MustCompile(exchange.String() + "|[Pp]ress\\s`(.+?)`|type\\s`(.+?)`|(?:says|changed)\\s`(.+?)`")

func TestTheTutorialDoesWhatItSays(t *testing.T) {
	need.Programs(t, "git", "make")
	r := rig.New(t)
	r.Write("work", `if grep -q '^> echo Hello$'; then echo 'echo Hello, world'; else echo 'echo Hello'; fi >greet.sh`)
	r.Write(r.Home+"/config.yaml", "default_agent: claude --on-text "+r.Dir+"/work")
	sessions.InstallStandIn(r)
	user, greet := r.Terminal(100, 30, "sh"), sessions.Of(r, "greet")
	// The reader waits for these before a key: the agent's work before each review, and the review before its keys.
	works := []string{"echo Hello", "echo Hello, world"}
	keyNames := strings.NewReplacer("ctrl-", "C-", "enter", "Enter")

	for _, step := range tutorialStep.FindAllStringSubmatch(pages(t)[filepath.Join(need.Root(), "docs", "tutorial.md")], -1) {
		switch command, output, keys, text, words := step[1], step[2], step[3], step[4], step[5]; {
		case command == "rt":
			user.Type("rt\r")
		case command != "":
			user.Wait(`(?m)^\$ ?\n*\z`)
			user.Type(command + "\r")
			user.Wait(printed(r, "$ "+command+"\n"+output) + `\$ ?\n*\z`)
		case keys == "ctrl-b v":
			rig.Eventually(t, works[0], func() bool { return r.TrySh("cat hello.worktrees/greet/greet.sh").Stdout == works[0]+"\n" })
			greet.Is(agent.Idle)
			user.Keys("C-b", "v")
			user.Wait(`\+ ` + works[0])
			works = works[1:]
		case keys != "":
			user.Keys(strings.Fields(keyNames.Replace(keys))...)
		case text != "":
			user.Type(text)
		default:
			user.Wait(regexp.QuoteMeta(words))
		}
	}
	if got := r.Sh("git -C hello show main:greet.sh; test ! -e hello.worktrees/greet"); got != "echo Hello, world" {
		t.Errorf("main has %q", got)
	}
}
