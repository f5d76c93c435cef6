package tmux

import (
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestEachShellKeepsRtOnItsPathAndASplitKeepsTheNameOfItsDirectory(t *testing.T) {
	need.Programs(t, "bash", "zsh", "fish")
	for shell, profile := range map[string]string{"bash": ".bash_profile", "zsh": ".zprofile", "fish": ".config/fish/config.fish"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			r.Write(profile, "export PATH=/usr/bin:/bin\n")
			r.Write(".zshrc", "")
			r.Write(".local/share/fish/generated_completions/.keep", "") // or fish starts to make them
			r.Sh(`mkdir real; ln -s real '50% link'`)
			r.Run("sh", "new", "--name", "shell", "--", shell, "-l")
			r.Run("sh", "send", "shell", "cd '50% link'", "--enter")
			r.Run("sh", "send", "shell", "rt pane split right --name split --hold -- sh -c 'basename \"$PWD\"'; echo sta''tus", "--enter")
			r.Run("sh", "wait", "shell", "--text", "status")
			rig.Matches(t, "50% link", func() string { return r.Run("sh", "capture", "split") })
			r.Run("pane", "split", "down", "--pane", "shell", "--name", "other", "--hold", "--", "sh", "-c", `basename "$PWD"`)
			rig.Matches(t, "50% link", func() string { return r.Run("sh", "capture", "other") })
		})
	}
}

func TestVimsNavigatorLeavesVimOnlyAtItsEdge(t *testing.T) {
	need.Programs(t, "bash", "vim")
	t.Parallel()
	r := rig.New(t)
	// All that the plugin does where there is no tmux.
	r.Write(".vim/plugin/tmux_navigator.vim", "command! TmuxNavigateRight wincmd l\n")
	r.Write(".vimrc", "silent! source $RAGTIME_VIM\n")
	r.Write("note", "rt tmux list-panes -f '#{pane_active}' -F '#{ragtime_name}' >>focused\n")
	r.Run("sh", "new", "--name", "editor", "--", "bash")
	r.Run("pane", "split", "right", "--pane", "editor", "--name", "beside", "--", "cat")
	r.Run("pane", "focus", "--pane", "editor", "this")
	const move = ` -c TmuxNavigateRight -c 'call system("sh note")'`
	r.Run("sh", "send", "editor", "vim -c vsplit"+move+move+" -c qa", "--enter")
	rig.Matches(t, `^editor\nbeside`, func() string { return r.TrySh("cat focused").Stdout })
}
