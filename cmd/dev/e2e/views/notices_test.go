package views_test

import (
	"os"
	"path/filepath"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestABrokenRuleShowsItsLineUntilItIsMended(t *testing.T) {
	u := attach(t)
	u.Write(u.Home+"/rules/mine.yaml", "name: mine\npriorty: 1\n")
	u.Wait(`× rules/mine.yaml:2: .*priorty`)
	rig.Check(t, os.Remove(u.Home+"/rules/mine.yaml"))
	u.WaitGone(`mine.yaml`)
}

func TestSeveralProblemsAreAllWithinReach(t *testing.T) {
	u := attach(t)
	u.Write(u.Home+"/rules/mine.yaml", "name: mine\npriorty: 1\n")
	u.Wait(`mine.yaml:2`)
	u.Write(u.Home+"/config.yaml", "\ntheme: blue\n")
	u.Wait(`× config.yaml:2: .*ctrl-b P \+\d`)
	u.Keys("C-b", "P")
	u.Wait(`Problems(?s:.*)config.yaml:2(?s:.*)mine.yaml:2`)
}

func TestWithNoMountTheBarSaysWhyAndTasksStillWork(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(r.Home+"/config.yaml", "")
	r.Write(r.FS(), "a file where the mount should be")
	u := attachTo(r)
	u.Wait(`^ ! .*mount`)
	u.Type("\x02tnStill works\r")
	u.Wait(`▸ +Still works`)
}

func TestASaveThatTheShellCallsASuccessIsReported(t *testing.T) {
	t.Parallel()
	u := attachTo(rig.Mounted(t))
	u.Type(`echo '{"a":1' > $RAGTIME_FS/tasks/inbox/x.json` + "\r")
	u.Wait(`× tasks/inbox/x.json: `)
	u.Type("echo next-$((1+1))\r")
	u.Wait(`next-2`)
	u.WaitGone(`× tasks`)
}

func TestAProjectAsksForTrustAndAgainAfterAChange(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Dir = filepath.Join(r.Dir, "shop")
	const rule = "name: watch\nmatch: {event: stop}\nactions:\n  - {type: starlark, script: log('seen')}\n"
	r.Write(".ragtime/rules/watch.yaml", rule)
	u := attachTo(r)
	u.Wait(`shop's scripts are off; it asks for trust: .ragtime/rules/.* ctrl-b T`)
	u.Keys("C-b", "T", "n")
	u.WaitGone(`asks for trust`)
	u.Keys("C-b", "T")
	u.Wait(`log\('seen'\)`)
	u.Keys("y")
	rig.Matches(t, `^watch +active`, func() string { return u.Run("rules", "list") })

	u.Write(".ragtime/rules/watch.yaml", rule+"priority: 1\n")
	u.Wait(`asks for trust`)
	u.Keys("C-b", "T")
	u.Wait(`priority: 1`)
	u.Write(".ragtime/rules/watch.yaml", rule+"priority: 2\n")
	u.Keys("y")
	u.Wait(`changed just now`)
}
