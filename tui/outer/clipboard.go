package outer

import (
	"encoding/base64"
	"strings"
)

// Reach is how far a copy is known to have got.
type Reach int

// The reaches.
const (
	Nowhere  Reach = iota // the terminal has no clipboard sequence, and the desktop no tool
	Terminal              // which may or may not have taken it
	Tmux                  // which passes it on as it is set up to
	Clipboard
)

// clipboardTool is a desktop's program for the clipboard, as command lines.
type clipboardTool struct {
	display                         string // the variable that says that this desktop is there
	copy, copyPrimary, pastePrimary string
}

var clipboardTools = [...]clipboardTool{
	{"WAYLAND_DISPLAY", "wl-copy -t text/plain", "wl-copy -p -t text/plain", "wl-paste -p -n -t text"},
	{"DISPLAY", "xclip -selection clipboard", "xclip -selection primary", "xclip -o -selection primary"},
	{"DISPLAY", "xsel -i -b", "xsel -i -p", "xsel -o -p"},
}

// Copy puts text in the clipboard and the primary selection by every way there is, since most of them
// cannot say whether they worked. send writes to the terminal, and declared says that it has announced OSC 52.
// Copy waits for other programs.
func (e Env) Copy(text string, send func(string), declared bool) Reach {
	reach := e.copyThroughTerminal(text, send, declared)
	if e.atAMac() && e.run(text, nil, "pbcopy") {
		return Clipboard
	}
	for _, tool := range clipboardTools {
		if e.get(tool.display) != "" && e.run(text, nil, strings.Fields(tool.copy)...) {
			e.run(text, nil, strings.Fields(tool.copyPrimary)...)
			return Clipboard
		}
	}
	return reach
}

func (e Env) copyThroughTerminal(text string, send func(string), declared bool) Reach {
	// By default tmux ignores OSC 52 from its panes, but sends its own for a buffer.
	if e.InTmux() && e.run(text, nil, "tmux", "load-buffer", "-w", "-") {
		return Tmux
	}
	// Two sequences, since some terminals read only one name of a selection.
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	clipboard := "\x1b]52;c;" + encoded + "\a"
	send(clipboard + "\x1b]52;p;" + encoded + "\a")
	switch {
	case e.InTmux() || e.has("TERM=tmux"):
		send(throughTmux(clipboard))
		return Terminal
	case declared || e.has("TERM=xterm-kitty", "TERM=xterm-ghostty", "TERM=alacritty", "TERM=foot", "TERM_PROGRAM=WezTerm", "WT_SESSION="):
		return Clipboard
	case e.has("VTE_VERSION=", "TERM=linux", "TERM_PROGRAM=Apple_Terminal"):
		return Nowhere
	}
	return Terminal
}

// Primary is the desktop's primary selection, or "" if there is no way to read it. It waits for other programs.
func (e Env) Primary() string {
	for _, tool := range clipboardTools {
		var text strings.Builder
		if e.get(tool.display) != "" && e.run("", &text, strings.Fields(tool.pastePrimary)...) {
			return text.String()
		}
	}
	return ""
}
