package terminal

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
)

func TestBashVimAndTopAreAsTheyWereAfterDetaching(t *testing.T) {
	need.Programs(t, "bash", "vim", "top")
	r := newUser(t, `shell: env PS1="$ " bash --norc`)
	first := r.Terminal(160, 40, "rt; echo back with $?; read _")
	first.Wait(`│\$ *$`)
	first.Type("echo $((6*7)) from ${BASH##*/}\r" + prefix + "%vim -u NONE -i NONE notes\r" + prefix + `"top` + "\r")
	first.Wait(`42 from bash`)
	first.Wait(`PID +(USER|COMMAND)`)
	first.Wait(`│~`)
	first.Keys("C-b", "Up", "i", "héllo 日本", "Escape")
	first.Wait(`│héllo 日本`)
	first.Keys("C-b", "d")
	first.Wait(`^\[detached\]\nback with 0`)

	second := r.Terminal(160, 40, "rt")
	second.Wait(`(?s)│héllo 日本.*42 from bash.*PID +(USER|COMMAND)`)
	second.Type(":wq\r")
	await(t, func() string { return r.TrySh("cat notes").Stdout }, "héllo 日本\n")
}

func TestTextTypedRightAfterAPrefixCommandGoesToTheRightPlace(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 200, 40)
	b.wait(`^\$`)
	say := func(word string) string { return "echo $RAGTIME_SESSION >" + word + "\r" }
	b.send(say("a"), prefix, "%", say("b"), prefix, "c", say("c"), prefix, ",\x15logs\r", say("c2"), prefix, "p", prefix, "o", say("a2"))
	b.wait(`2:logs`)
	await(t, func() string { return r.TrySh("cmp a a2 && cmp c c2 && sort -u a b c | grep -c .").Stdout }, "3\n")
}

func TestResizeKeysRepeatWithoutThePrefix(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 81, 24)
	b.wait(`^\$`)
	b.send(prefix, "%")
	b.wait(`^.{40}│\$`)
	b.send(prefix, strings.Repeat("\x1b[1;5D", 3), "echo typed\r")
	b.wait(`^.{37}│typed`)
}

func TestZoomAndFocusShowWithoutColour(t *testing.T) {
	r := newUser(t, noSidebar)
	r.Env = append(r.Env, "NO_COLOR=yes")
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	b.send(prefix, "%")
	b.wait(`^ \S+ ─+┬ \S+ ━+$`)
	b.send(prefix, "o")
	b.wait(`^ \S+ ━+┬ \S+ ─+$`)
	b.send(prefix, "z")
	b.wait(`^ \S+ ━+ zoom ━$`)
	if strings.Contains(b.output(), "8;5;") {
		t.Error("colours were sent despite NO_COLOR")
	}
}

func TestThePaletteFindsRunsAndExplains(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 100, 30)
	b.wait(`^\$`)
	b.send(prefix, ":sidbr\r")
	b.wait(`AGENTS`)
	b.send(prefix, ":sh capture\r")
	b.wait(`is missing; usage: sh capture`)
	b.send(" nobody\r")
	b.wait(`nobody`)
	b.waitGone("Commands")
	b.send(prefix, ":sh new --name 'made' --attach -- cat\r")
	b.wait(`made.*━`)
	b.send(prefix, ":sh list\r")
	b.wait(`(?s)╭─ sh list.*made`)
}

func TestKeysFollowTheConfigAsItIsSaved(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 100, 40)
	b.wait(`ctrl-b \? help`)
	configure(r, noSidebar+"prefix: C-a\nkeys:\n  d: none\n  Q: detach\n")
	b.wait(`ctrl-a \? help`)
	b.send("\x01d")
	b.wait(`ctrl-a d is not bound`)
	b.send("\x01?")
	b.wait(`(?s)press ctrl-a.* Q +Leave`)
	configure(r, noSidebar+"keys:\n  Q: detatch\n")
	b.wait(`config.yaml:3.*detatch`)
	b.send("\x01Q")
	b.wait(`\[detached\]`)
}

func TestTheLastActiveClientSetsTheSize(t *testing.T) {
	r := newUser(t, noSidebar)
	large := attach(r, 120, 40)
	large.wait(`^\$`)
	small := attach(r, 60, 12)
	small.wait(`^\$`)
	small.send("stty size\r")
	large.wait(`^(9|10) 60 +·+$`)
	large.send("seq 30; stty size\r")
	small.wait(`^3[78] 120\n\$`)
	small.send(prefix, "c", "echo $((6*7))\r")
	small.wait(`42$`)
	large.wait(`(?s)^3[78] 120.* 2:`)
}

func TestRtInAPaneDoesNotNestButShowsPanes(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 120, 24)
	b.wait(`^\$`)
	recorder(r, "other", "")
	b.send("rt\r")
	b.wait(`does not nest`)
	b.send("rt sh attach other\r")
	b.wait(`other is ready`)
}

func TestTheUIRunsOnDevTTY(t *testing.T) {
	terminal := newUser(t, noSidebar).Terminal(80, 24, "rt </dev/tty; echo back with $?; read _")
	terminal.Wait(`(?m)^\$ *$`)
	terminal.Type("echo $((6*7))\r")
	terminal.Wait(`\b42\b`)
	terminal.Keys("C-b", "d")
	terminal.Wait(`back with 0`)
}
