package terminal

import (
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/term"
)

func TestASynchronizedUpdateIsNeverShownHalfDrawn(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	// Each update is two writes, by two processes, and the first draws what the second erases.
	r.Write("flicker", `for i in $(seq 100); do
	env printf '\033[?2026h\033[H\033[2J@@@@'
	env printf '\033[H\033[2Jframe %s\033[?2026l' $i
done; printf '\033[?2026h\nleft open'; read _`)
	b.send("sh flicker\r")
	b.wait(`frame 100\nleft open`)
	if strings.Contains(b.output(), "@") {
		t.Error("half an update reached the terminal")
	}
}

func TestAHiddenPaneIsNotDrawn(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	r.Run("sh", "new", "--name", "hidden", "--", "sh", "-c", "yes @@@@ | head -100000; echo finished; read _")
	r.Run("sh", "wait", "hidden", "--text", "finished")
	b.send("echo $((6*7))\r")
	if b.wait(`^42`); strings.Contains(b.output(), "@") || len(b.output()) > 10_000 {
		t.Errorf("%d bytes were sent", len(b.output()))
	}
}

func TestRedrawRepairsWhatAnotherProgramWrote(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	b.with(func(e term.Emulator) { _, _ = e.Write([]byte("\r\nBroadcast message")) })
	b.send(prefix, "r")
	b.waitGone("Broadcast")
	b.wait(`^\$`)
}

func TestCtrlCEndsAFlood(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	b.send("yes flood\r")
	b.wait(`^flood\nflood`)
	b.send("\x03")
	b.wait(`^\$`)
}

func TestAFrozenClientHoldsUpNothingAndCatchesUp(t *testing.T) {
	r := newUser(t, noSidebar)
	frozen := attach(r, 200, 50, "sh", "--name", "main")
	frozen.wait(`^\$`)
	other := attach(r, 200, 50)
	other.wait(`^\$`)
	frozen.with(func(term.Emulator) {
		other.send("base64 -w 190 /dev/urandom\r")
		rig.Eventually(t, "far more output than a terminal holds", func() bool { return len(other.output()) > 300_000 })
		other.send("\x03")
		other.wait(`^\$`)
		other.send("echo $((6*7))\r")
		other.wait(`^42$`)
	})
	frozen.wait(`^42$`)
}

func TestStopDoesNotWaitForAFrozenClient(t *testing.T) {
	r := newUser(t, noSidebar)
	frozen := attach(r, 200, 50)
	frozen.wait(`^\$`)
	other := attach(r, 200, 50)
	other.wait(`^\$`)
	frozen.with(func(term.Emulator) {
		other.send("base64 -w 190 /dev/urandom\r")
		rig.Eventually(t, "far more output than a terminal holds", func() bool { return len(other.output()) > 300_000 })
		r.Run("stop")
	})
	frozen.wait(`^\[server stopped\]`)
}

func TestWhatNeedsYouRingsAndNotifies(t *testing.T) {
	for variable, want := range map[string]string{
		"TERM_PROGRAM=iTerm.app": "\x1b]9;Ragtime: ",
		"TERM=tmux-256color":     "\x1bPtmux;\x1b\x1b]9;Ragtime: ",
		"VTE_VERSION=7600":       "\x1b]777;notify;Ragtime;",
	} {
		t.Run(variable, func(t *testing.T) {
			r := newUser(t, "")
			r.Env = append(r.Env, variable)
			b := attach(r, 80, 24)
			b.wait(`\$`)
			r.Run("send", "human", "look \x1b]0;title\a here")
			rig.Matches(t, `(?s)\a.*`+regexp.QuoteMeta(want)+`[^\x00-\x1f]*look[^\x00-\x1f]*here\x1b+\\`, b.output)
		})
	}
}
