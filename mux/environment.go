package mux

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ragtime/term"
)

// Launch is a command that is about to start. The launch hook may change Argv
// and Env; what it does is not stored.
type Launch struct {
	ID, Name  string
	Dir       string
	Argv      []string
	Env       map[string]string
	Shell     bool // Argv is an interactive shell
	Temporary bool
}

// OnLaunch sets the hook that sees each command before it starts, outside all
// locks. Its error stops the start. No event follows a start that fails.
func (m *Mux) OnLaunch(hook func(*Launch) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.launch = hook
}

// outerVariables would tell a program that it is in some other terminal, multiplexer or Ragtime home.
// A name that ends in "*" stands for all that start so.
var outerVariables = strings.Fields(`
	RAGTIME_HOME TMUX TMUX_PANE STY WINDOW ZELLIJ* TERMCAP TERMINFO COLUMNS LINES COLORFGBG WINDOWID GPG_TTY
	TERM_PROGRAM_VERSION TERM_SESSION_ID TERM_FEATURES TERMINAL_EMULATOR LC_TERMINAL* __CFBundleIdentifier
	KITTY_* GHOSTTY_* WEZTERM_* ALACRITTY_* ITERM_* KONSOLE_* GNOME_TERMINAL_* VTE_VERSION XTERM_* WT_* WARP_*
	TERMINATOR_* TILIX_ID TERMINOLOGY MLTERM INSIDE_EMACS VIM_TERMINAL VSCODE_INJECTION VSCODE_SHELL_INTEGRATION`)

func describesOuterTerminal(name, _ string) bool {
	return slices.ContainsFunc(outerVariables, func(pattern string) bool {
		prefix, family := strings.CutSuffix(pattern, "*")
		// Where a program finds its settings is the user's choice, and says nothing of where it runs.
		return name == pattern || family && strings.HasPrefix(name, prefix) && !strings.Contains(name, "CONFIG")
	})
}

// environment builds a pane's variables on the inherited ones, or on the
// server's own if those are nil.
func (p *Pane) environment(inherited []string, dir string) map[string]string {
	env := parseEnv(orServerEnv(inherited))
	maps.DeleteFunc(env, describesOuterTerminal)
	env["TERM"], env["COLORTERM"], env["TERM_PROGRAM"] = "xterm-256color", "truecolor", "ragtime"
	// The launcher keeps PWD only if it is another name for dir.
	env["PWD"] = cmp.Or(p.spec.dirName, env["PWD"], dir)
	if env["SHELL"] == "" {
		env["SHELL"] = accountShell()
	}
	p.linkSSHAgent(env)
	if at := p.mux.options.EnvAt; at != nil {
		maps.Copy(env, parseEnv(at(dir)))
	}
	maps.Copy(env, parseEnv(p.spec.ExtraEnv))
	maps.Copy(env, parseEnv(p.mux.options.Env))
	env["RAGTIME_SHELL_ID"], env["RAGTIME_SESSION"] = p.id, p.Name()
	if env["PATH"] == "" {
		env["PATH"] = "/usr/local/bin:/usr/bin:/bin"
	}
	if bin := p.mux.options.BinDir; bin != "" {
		rest := slices.DeleteFunc(filepath.SplitList(env["PATH"]), func(dir string) bool { return dir == bin })
		env["PATH"] = strings.Join(append([]string{bin}, rest...), ":")
	}
	return env
}

func orServerEnv(env []string) []string {
	if env == nil {
		return os.Environ()
	}
	return env
}

func parseEnv(list []string) map[string]string {
	env := make(map[string]string, len(list))
	for _, entry := range list {
		if name, value, ok := strings.Cut(entry, "="); ok {
			env[name] = value
		}
	}
	return env
}

func formatEnv(env map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

func checkEnv(list []string) error {
	for _, entry := range list {
		if strings.IndexByte(entry, '=') < 1 {
			return fmt.Errorf("%q does not set a variable; write NAME=VALUE", entry)
		}
	}
	return nil
}

// shell is the command of a pane that names none.
func (m *Mux) shell(inherited []string) []string {
	if shell := m.options.Settings().Shell; len(shell) > 0 {
		return shell
	}
	if shell := parseEnv(orServerEnv(inherited))["SHELL"]; shell != "" {
		return []string{shell}
	}
	return []string{accountShell()}
}

// accountShell is the user's login shell, for a caller with no SHELL, such as one that docker exec started.
var accountShell = sync.OnceValue(func() string {
	ask := exec.Command("/usr/bin/getent", "passwd", strconv.Itoa(os.Getuid()))
	if runtime.GOOS == "darwin" {
		ask = exec.Command("/usr/bin/id", "-P")
	}
	entry, err := ask.Output() // a line of the password file, which ends with the shell
	if err != nil {
		slog.Warn("the login shell is not known, so /bin/sh is used", "error", err)
	}
	if shell := strings.TrimSpace(string(entry[bytes.LastIndexByte(entry, ':')+1:])); isShell([]string{shell}) {
		return shell
	}
	return "/bin/sh" // also in place of nologin
})

// dirName is what the shell of the pane that a new one is opened from calls its directory, or "".
func (place Placement) dirName() (name string) {
	from := place.Beside
	if from == nil && place.Viewer != nil {
		from = place.Viewer.Focused()
	}
	if from != nil {
		from.screen.change(func(e term.Emulator) { name = e.Dir() })
	}
	return name
}

// isShell reports whether a command is a shell with no script or -c to run.
// Only such a command is safe to start again unasked.
func isShell(argv []string) bool {
	shells := []string{"sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"}
	if !slices.Contains(shells, filepath.Base(argv[0])) {
		return false
	}
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "--rcfile" || arg == "--init-file" || arg == "-o" || arg == "-O":
			i++
		case !strings.HasPrefix(arg, "-") || strings.Contains(arg, "command"):
			return false
		case !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, "cC"):
			return false
		}
	}
	return true
}
