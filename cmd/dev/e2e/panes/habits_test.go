package panes

import (
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// atPrompt is a user at a shell's prompt, in a terminal of 80 by 24.
func atPrompt(t *testing.T, settings string) (*rig.Rig, *rig.Terminal) {
	t.Helper()
	t.Parallel()
	r := rig.New(t)
	r.Write(filepath.Join(r.Home, "config.yaml"), settings)
	screen := r.Terminal(80, 24, "rt")
	screen.Wait(`\$ *$`)
	return r, screen
}

func TestPanesSayWhatRunsAndWindowsWhatHappened(t *testing.T) {
	r, screen := atPrompt(t, "status: {host: false, clock: 'at %Y', command: 'cat said', every: 1s}\n")
	screen.Keys("C-b", "%", `printf '\033]2;%s\a' notes; cat`, "Enter")
	screen.Wait(`^ AGENTS {5}│ sh ─{29}┬ cat ━ notes ━{20}$`)
	screen.Keys("C-b", "$", "C-u", "log", "Enter", "C-b", "c")
	screen.Wait(`1:log- 2:sh\*`)
	r.Run("sh", "send", windows(r)[0].Focused, "--enter", "\a")
	screen.Wait(`1:log!- 2:sh\*`)
	r.Write("said", "\x1b[31mall green\nsecond line")
	screen.Wait(`all green  at \d{4}$`)

	r.Run("window", "new", "--title", "build", "--", "sh", "-c", "echo needle; cat")
	screen.Keys("C-b", "w")
	screen.Wait(`(?s)1:log.* sh.* log +notes.*▸ +2:sh\*.*3:build`)
	screen.Keys("/", "needle")
	screen.Wait(`(?s)▸ +3:build.*^needle`)
	r.Run("sh", "send", windows(r)[2].Focused, "live")
	screen.Wait(`(?s)▸ +3:build.*^live`)
	screen.Keys("Enter")
	screen.Wait(`3:build\*`)
	r.Run("window", "select", "1")
	screen.Wait(`1:log\* 2:sh#? 3:build-`)
	screen.Keys("C-b", "q")
	screen.Wait(`33x2\d +│ +33x2\d`)
	screen.Keys("0", "C-b", "B")
	screen.Wait(`4:sh\*`)
	screen.Keys("C-b", "J", "2", "Enter", "C-b", ".", "7", "Enter", "C-b", "S", "echo $((6*7))", "Enter")
	screen.Wait(`(?s) sync .*│(\$ )?42 +│(\$ )?42$.*7:sh\*`)
	screen.Keys("C-b", ":", "splitw -v -l 3 'echo made; cat'", "Enter")
	screen.Wait(`│made\n.*\n.*\n(.*no FUSE.*\n)?.*7:`)
}

func TestRootKeysPassThroughToVimWhichHandsThemBack(t *testing.T) {
	need.Programs(t, "vim")
	r, screen := atPrompt(t, "root_keys:\n  ctrl-h: {run: pane focus left, unless: 'n?vim?'}\n  alt-v: splitw -h\n")
	r.Write("vimrc", `set nocompatible laststatus=2 statusline=in-%{winnr()}-%{win_getid()==g:actual_curwin}
function! Go(key, way)
  let from = winnr()
  execute 'wincmd' a:key
  if winnr() == from | call system('rt pane focus ' . a:way) | endif
endfunction
nnoremap <silent> <C-h> :call Go('h', 'left')<CR>
`)
	screen.Keys("M-v", "sh -c 'vim -u vimrc -i NONE -O a b -c 2wincmd\\ w; true'", "Enter") // vim is not the job's leader
	screen.Wait(`in-1-0 +in-2-1`)
	screen.Keys("C-h")
	screen.Wait(`in-1-1 +in-2-0`)
	screen.Keys("C-h")
	screen.Wait(`━┬`)
	screen.Keys("C-h") // in a shell it is Ragtime's, and goes round
	screen.Wait(`─┬`)
}

func TestAPopupTakesTheKeysAndEndsWithItsCommandOrItsTerminal(t *testing.T) {
	r, screen := atPrompt(t, "keys: {g: 'popup --title ask -- sh -c \"echo $$ >pid; exec cat\"'}\n")
	screen.Keys("rt popup -- sh -c 'read n; exit $n'; echo exits $?", "Enter")
	screen.Wait(`╭─ sh`)
	screen.Keys("3", "Enter")
	screen.Wait(`│ \[exit.* 3\]`)
	screen.Keys("x")
	screen.WaitGone(`╭`)
	screen.Wait(`│(\$ )?exits 3`)
	screen.Keys("C-b", "g", "typed", "C-b", "Enter")
	screen.Wait(`(?s)╭─ ask.*│ typed\^B`)
	screen.Keys("C-d")
	screen.WaitGone(`╭`)
	screen.Keys("C-b", "g", "again", "Enter")
	screen.Wait(`(?s)again.*again`)
	pid := r.Sh("cat pid")
	r.Run("tmux", "detach")
	rig.Eventually(t, "the popup's command ends", func() bool { return !alive(r, pid) })
	if sessions := r.Run("sh", "list"); strings.Count(sessions, "\n") != 1 {
		t.Errorf("a popup became a session:\n%s", sessions)
	}
}

func TestTheKeysOfATmuxConfWorkInASessionThatAScriptMade(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(".tmux.conf", `set -g prefix C-a
bind , command-prompt -I '#W' "rename-window -- '%%'"
bind K confirm-before -p 'kill #W? (y/n)' kill-window
bind < swap-window -t -1 \; select-window -t -1
bind -n M-2 select-window -t 2
run plugins
`)
	if said := r.Run("setup", "tmux"); !strings.Contains(said, "line 6: run plugins") {
		t.Errorf("it said:\n%s", said)
	}
	screen := r.Terminal(80, 24, `rt tmux new -s work -n first \; neww -n second`)
	screen.Wait(`1:first\S* 2:second\*`)
	screen.Keys("C-a", ",", " it's; x", "Enter", "C-a", "<")
	screen.Wait(`1:second it's; x\* 2:first`)
	screen.Keys("M-2", "C-a", "K")
	screen.Wait(`kill first\?`)
	screen.Keys("y")
	screen.Wait(`1:second it's; x\*  `)
}

func TestAReadOnlyTerminalSeesAllAndChangesNothing(t *testing.T) {
	r, owner := atPrompt(t, "")
	before := desktop(r)
	guest := r.Terminal(60, 12, "rt -r; read _")
	guest.Wait(`read-only`)
	guest.Keys("echo guest", "Enter", "C-b", "%", "C-b", "x", "y")
	guest.Type("\x1b[200~pasted\x1b[201~")
	owner.Keys("echo owner", "Enter")
	guest.Wait(`^owner`)
	guest.Keys("C-b", "d")
	guest.Wait(`detached`)
	if seen := owner.Wait(`│owner`); desktop(r) != before || strings.Contains(seen, "guest") || strings.Contains(seen, "pasted") {
		t.Errorf("the guest changed %s to %s:\n%s", before, desktop(r), seen)
	}
}
