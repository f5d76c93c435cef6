package terminal

import (
	"strings"
	"testing"
)

func TestSearchCopyAndPasteThroughTmuxsClipboard(t *testing.T) {
	r := newUser(t, noSidebar)
	outer := r.Terminal(40, 12, "rt")
	outer.Wait(`^\$`)
	long := "needle-" + strings.Repeat("日本語", 10)
	r.Write("text", long+"\n")
	outer.Type("cat text; seq 200\r")
	outer.Wait(`^200`)
	outer.Type(prefix + "[?NEEDLE\r")
	outer.Wait(`Not found: NEEDLE`)
	outer.Type("?needle\rv$y")
	await(t, func() string { return outer.Tmux("list-buffers", "-F", "#{buffer_size}") }, "97")
	if got := outer.Tmux("show-buffer"); got != long {
		t.Errorf("the clipboard has %q", got)
	}
	outer.Type("echo " + prefix + "] >pasted\r")
	await(t, func() string { return r.TrySh("cat pasted").Stdout }, long+"\n")
}

func TestCopyModeHoldsStillWhileOutputOverrunsTheScrollback(t *testing.T) {
	r := newUser(t, noSidebar+"scrollback: 100\n")
	b := attach(r, 80, 24, "sh", "--name", "busy")
	b.wait(`^\$`)
	b.send("echo first; seq 50\r")
	b.wait(`^50\n\$`)
	b.send(prefix, "[")
	b.wait(`copy 0/`)
	r.Run("sh", "send", "busy", "seq 5000", "--enter")
	r.Run("sh", "wait", "busy", "--text", "4999")
	b.send("gjVy")
	await(t, b.clipboard, "first\n")
	b.wait(`^5000`)
}

func TestAPaneOnShowCanSetTheClipboard(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	b.send(`printf '\033]52;c;aGVsbG8=\a'`, "\r")
	await(t, b.clipboard, "hello")
}
