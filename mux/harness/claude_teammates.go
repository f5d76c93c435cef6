package harness

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"
)

// claudeTmux stands in for tmux on the PATH of a Claude Code that gives each teammate a pane. It makes those on a
// socket of its own, so only they go to Ragtime. Whatever else it or its shell runs gets the real tmux.
// The window starts with room for six teammates, since nobody may be looking.
const claudeTmux = `#!/bin/sh
shim={{dir}}
case :$PATH: in *:"$shim":*)
	PATH=:$PATH:; PATH=${PATH%%:"$shim":*}:${PATH#*:"$shim":}; PATH=${PATH#:}; PATH=${PATH%:}
esac
case "$1 $2 $3" in
"-L claude-swarm-"*" new-session") socket=$2; shift 3; exec {{rt}} tmux -L "$socket" new-session -x 242 -y 49 "$@" ;;
"-L claude-swarm-"*) exec {{rt}} tmux "$@" ;;
"-V  ") command -v tmux >/dev/null || exec {{rt}} tmux -V ;;
esac
exec tmux "$@"
`

// claudeTeammates puts the stand-in on the PATH, if the flags or the settings ask for teammates in tmux.
// They get their hooks from the --settings that Claude Code hands on.
func claudeTeammates(h *Harness, l Launch, inForce []*settings, start *Start) error {
	mode := ""
	for _, s := range inForce {
		mode = cmp.Or(s.text("/teammateMode"), mode)
	}
	for _, given := range h.Flags.parse(l.Args).values("--teammate-mode") {
		mode = given
	}
	if mode != "tmux" {
		return nil
	}
	dir := h.launchDir(l)
	script := filepath.Join(dir, "tmux")
	if err := saveFile(script, values{"dir": shellquote.Join(dir), "rt": shellquote.Join(l.RT)}.fill(claudeTmux)); err != nil {
		return err
	}
	start.Env["PATH"] = dir + ":" + l.Getenv("PATH")
	return os.Chmod(script, 0o700)
}
