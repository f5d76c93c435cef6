package server

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

const denyAll = `match: {event: pre-tool-use}
actions: [{type: starlark, script: 'response.deny("not today")'}]
`

const toolCall = `{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"ls"}}`

func TestHooksOutliveTheInstalledBinary(t *testing.T) {
	r := rig.New(t)
	r.Write(filepath.Join(r.Home, "rules", "deny.yaml"), denyAll)
	r.Sh(`mkdir installed; cp "$(command -v rt)" installed/rt; installed/rt start; rm -r installed`)
	if answer := r.Exec(toolCall, filepath.Join(r.Home, "bin", "rt"), "hook", "--agent", "claude"); !strings.Contains(answer.Stdout, "not today") {
		t.Errorf("the hook said %+v", answer)
	}
	r.Run("sh", "new", "--name", "later", "--", "sh", "-c", "rt version; cat")
	rig.Matches(t, `^rt `, func() string { return r.Run("sh", "capture", "later") })
}

func TestEverySpellingOfAHookFindsTheSameHome(t *testing.T) {
	r := rig.New(t)
	r.Home = filepath.Join(r.Dir, "elsewhere")
	r.Env = append(r.Env, "RAGTIME_HOME=~/elsewhere")
	r.Write(filepath.Join(r.Home, "rules", "deny.yaml"), denyAll)
	r.Run("start")
	for _, args := range [][]string{{"hook", "--agent", "claude"}, {"hook", "--agent=claude"}} {
		if answer := r.Exec(toolCall, "rt", args...); !strings.Contains(answer.Stdout, "not today") {
			t.Errorf("%v said %+v", args, answer)
		}
	}
}

func TestAServerEndsWhenItsFilesAreDeleted(t *testing.T) {
	for _, files := range []string{`*`, `ragtime.db*`} {
		t.Run(files, func(t *testing.T) {
			r := rig.New(t)
			r.Run("sh", "new", "--name", "a", "--", "sh", "-c", "echo $$ > pane.pid; cat")
			rig.Matches(t, `^\d+$`, func() string { return r.TrySh("cat pane.pid").Stdout })
			server := r.ServerPID()
			r.TrySh(`find "$RAGTIME_HOME"/` + files + ` -xdev -delete`)
			rig.Eventually(t, "the server ends", func() bool { return syscall.Kill(server, 0) != nil })
			if r.TrySh(`kill -0 "$(cat pane.pid)"`).Code == 0 {
				t.Error("its pane lives on")
			}
			if _, err := os.Stat(filepath.Join(r.Home, "ragtime.db")); err == nil {
				t.Error("it made a new database as it ended")
			}
		})
	}
}

func TestWhatWasGivenUpOnAFrozenServerNeverHappens(t *testing.T) {
	need.Programs(t, "timeout")
	r := rig.New(t)
	r.Run("sh", "new", "--name", "a", "--", "cat")
	server := r.ServerPID()
	rig.Check(t, syscall.Kill(server, syscall.SIGSTOP))
	thaw := func() { _ = syscall.Kill(server, syscall.SIGCONT) }
	defer thaw()
	r.Fails(124, "timed out: the server does not answer", "sh", "wait", "a", "--state", "idle", "--timeout", "10ms")
	r.TrySh(`timeout 1 rt stop & timeout 1 rt sh kill a & timeout 1 rt task add late --id late & wait`)
	thaw()
	r.Run("task", "add", "in time", "--id", "timely")
	if tasks := r.Run("fs", "ls", "tasks/inbox"); tasks != "timely.json" {
		t.Errorf("the tasks are %q", tasks)
	}
	r.Run("sh", "send", "a", "still here")
	rig.Matches(t, "still here", func() string { return r.Run("sh", "capture", "a") })
}

func TestADenialOutlastsRulesThatLoop(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(filepath.Join(r.Home, "rules", "deny.yaml"), denyAll)
	r.Write(filepath.Join(r.Home, "rules", "loop.yaml"), `priority: 1
match: {event: pre-tool-use}
actions: [{type: starlark, script: "x = list(range(50000))\nwhile True: x.index(49999)"}]
`)
	r.Run("start")
	// Each call holds the others up for 2 s, so the last is answered long after a frozen server is given up on.
	answers := r.Sh(`for call in 1 2 3; do echo '` + toolCall + `' | rt hook --agent claude & done; wait`)
	if strings.Count(answers, "not today") != 3 {
		t.Errorf("three calls were answered with %s", answers)
	}
}
