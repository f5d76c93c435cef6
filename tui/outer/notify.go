package outer

import "strings"

// Bell rings the terminal's bell.
const Bell = "\a"

// Notify shows text, which must be free of control characters, on the desktop. It takes one way only, or the
// user would see it twice: the terminal if that is known to notify, else the desktop's own program, else the
// terminal all the same. send writes to the terminal. Notify waits for other programs.
func (e Env) Notify(text string, send func(string)) {
	notifies := e.has("TERM=xterm-kitty", "TERM=xterm-ghostty", "TERM=foot", "TERM_PROGRAM=WezTerm", "TERM_PROGRAM=iTerm.app")
	if !notifies && e.notifyDesktop(text) {
		return
	}
	// The name in front also keeps text such as "4;1" from being read as one of OSC 9's subcommands.
	sequence := "\x1b]9;Ragtime: " + text + "\x1b\\"
	if e.has("TERM=foot", "TERM=rxvt-unicode", "VTE_VERSION=", "KONSOLE_VERSION=", "WT_SESSION=") {
		sequence = "\x1b]777;notify;Ragtime;" + strings.ReplaceAll(text, ";", ",") + "\x1b\\"
	}
	if e.InTmux() || e.has("TERM=tmux") {
		sequence = throughTmux(sequence)
	}
	send(sequence)
}

func (e Env) notifyDesktop(text string) (shown bool) {
	switch {
	case e.atAMac():
		return e.run("", nil, "osascript", "-e", "on run argv", "-e", `display notification (item 1 of argv) with title "Ragtime"`, "-e", "end run", "--", text)
	case e.remote() || e.get("DISPLAY")+e.get("WAYLAND_DISPLAY") == "":
		return false
	}
	// A body is markup, and notify-send reads backslashes in it.
	body := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(text)
	return e.run("", nil, "notify-send", "--", "Ragtime", body)
}
