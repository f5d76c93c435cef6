package terminal

import (
	"bufio"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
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
	b.send(prefix, "х") // [, and below gjVy, on a Russian layout
	b.wait(`copy 0/`)
	r.Run("sh", "send", "busy", "seq 5000", "--enter")
	r.Run("sh", "wait", "busy", "--text", "4999")
	b.send("поМн")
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

// As it comes, xterm refuses OSC 52, so the text has to go by way of xclip.
func TestCopyingInARealXterm(t *testing.T) {
	need.Programs(t, "Xvfb", "xterm", "xdotool", "xclip")
	r := newUser(t, noSidebar)
	x := r.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "640x480x24")
	x.Cancel = func() error { return x.Process.Signal(syscall.SIGTERM) } // so that it removes its socket
	announced, err := x.StdoutPipe()
	rig.Check(t, err)
	rig.Check(t, x.Start())
	display, err := bufio.NewReader(announced).ReadString('\n')
	rig.Check(t, err)
	r.Env = append(r.Env, "DISPLAY=:"+strings.TrimSpace(display))

	received := recorder(r, "text", "\x1b[?1004hnaïve 日本\r\n")
	rig.Check(t, r.Command("xterm", "-geometry", "60x12+0+0", "-e", "rt").Start())
	rig.Matches(t, `\x1b\[I`, received) // rt has attached
	selection := func(name string) func() string {
		return func() string { return r.Exec("", "xclip", "-o", "-selection", name).Stdout }
	}
	// The default font's cells are 6 by 13, and the text is in the second row.
	rig.Eventually(t, "a drag being copied", func() bool {
		r.Sh("xdotool mousemove 4 21 mousedown 1 mousemove 200 21 mouseup 1")
		return selection("clipboard")() == "naïve 日本"
	})
	await(t, selection("primary"), "naïve 日本")

	rig.Matches(t, "elsewhere", func() string { // the copy of a repeated drag may yet take the selection back
		r.Sh("printf elsewhere | xclip -selection primary >/dev/null 2>&1; xdotool click 2")
		return received()
	})
}
