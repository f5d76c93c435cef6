package outer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// desktop has only these programs. Each adds its command line and its input to what calls returns.
func desktop(t *testing.T, variables, programs string) (env Env, calls func() string) {
	dir := t.TempDir()
	for program := range strings.FieldsSeq(programs) {
		script := "#!/bin/sh\nread -r input; printf '%s|' \"${0##*/} $*<$input\" >>" + dir + "/calls; printf selected\n"
		if err := os.WriteFile(filepath.Join(dir, program), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return append(strings.Fields(variables), "PATH="+dir), func() string {
		text, _ := os.ReadFile(filepath.Join(dir, "calls"))
		return string(text)
	}
}

func TestACopyTakesEveryWayAndSaysHowFarItGot(t *testing.T) {
	const both = "\x1b]52;c;aGk=\a\x1b]52;p;aGk=\a"
	for _, c := range []struct {
		variables, programs, sent, calls string
		reach                            Reach
	}{
		{"TERM=xterm", "xclip", both, "", Terminal},
		{"TERM=xterm-kitty", "", both, "", Clipboard},
		{"VTE_VERSION=7006 DISPLAY=x", "", both, "", Nowhere},
		{"VTE_VERSION=7006 DISPLAY=x", "xsel", both, "xsel -i -b<hi|xsel -i -p<hi|", Clipboard},
		{"WAYLAND_DISPLAY=w DISPLAY=x", "wl-copy xclip", both, "wl-copy -t text/plain<hi|wl-copy -p -t text/plain<hi|", Clipboard},
		{"TMUX=t", "tmux", "", "tmux load-buffer -w -<hi|", Tmux},
		{"TERM=tmux-256color", "", both + "\x1bPtmux;\x1b\x1b]52;c;aGk=\a\x1b\\", "", Terminal},
	} {
		env, calls := desktop(t, c.variables, c.programs)
		sent := ""
		if reach := env.Copy("hi", func(s string) { sent += s }, false); reach != c.reach || sent != c.sent || calls() != c.calls {
			t.Errorf("%s with %q: reach %d, sent %q, ran %q", c.variables, c.programs, reach, sent, calls())
		}
	}
	if env, _ := desktop(t, "DISPLAY=x", "xclip"); env.Primary() != "selected" {
		t.Errorf("the primary selection is %q", env.Primary())
	}
}

func TestANotificationTakesOneWay(t *testing.T) {
	for variables, want := range map[string]string{
		"TERM=xterm-kitty DISPLAY=x": "\x1b]9;Ragtime: -a;<b\x1b\\",
		"TERM=foot":                  "\x1b]777;notify;Ragtime;-a,<b\x1b\\",
		"TERM=xterm DISPLAY=x":       "notify-send -- Ragtime -a;&lt;b<|",
		"DISPLAY=x SSH_CONNECTION=s": "\x1b]9;Ragtime: -a;<b\x1b\\",
		"TMUX=t":                     "\x1bPtmux;\x1b\x1b]9;Ragtime: -a;<b\x1b\x1b\\\x1b\\",
	} {
		env, calls := desktop(t, variables, "notify-send")
		sent := ""
		if env.Notify("-a;<b", func(s string) { sent += s }); sent+calls() != want {
			t.Errorf("%s: sent %q, ran %q", variables, sent, calls())
		}
	}
}

func TestOnlyALocaleThatSaysSoIsNotUTF8(t *testing.T) {
	for variables, want := range map[string]bool{
		"": true, "LANG=de_DE.utf8": true, "LC_CTYPE=UTF-8 LANG=C": true, "LANG=C TMUX=t": true,
		"LANG=C.UTF-8 LC_ALL=C": false, "LANG=en_US.ISO-8859-1": false,
	} {
		if Env(strings.Fields(variables)).ReadsUTF8() != want {
			t.Errorf("%q: want %v", variables, want)
		}
	}
}
