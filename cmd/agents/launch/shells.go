package launch

import (
	"cmp"
	"embed"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"ragtime/mux"
)

//go:embed shells
var shellScripts embed.FS

// vimScript is where Neovim finds a plugin under one of XDG_DATA_DIRS.
const vimScript = "nvim/site/plugin/ragtime.vim"

// joinShells has bash, zsh and fish keep rt and the shims on the PATH, and report their directory. It works through
// variables, whatever the pane's shell is, so that it reaches one that is started from another.
func (l *launcher) joinShells(launch *mux.Launch, programs, installed []string) error {
	shims := l.app.Home.Path(shimFolder)
	dir := filepath.Join(shims, ".shells")
	prompt := ". " + shellquote.Join(filepath.Join(dir, "prompt.bash")) + " 2>/dev/null" // after su, it cannot be read
	blanks := strings.NewReplacer("{{programs}}", strings.Join(programs, " "), "{{shims}}", shellquote.Join(shims),
		"{{bin}}", shellquote.Join(l.app.Home.Bin()), "{{shells}}", shellquote.Join(dir), "{{prompt}}", shellquote.Join(prompt))
	for source, name := range map[string]string{
		"shims.sh": "shims.sh", "prompt.bash": "prompt.bash", "rc.bash": "rc.bash",
		"zshenv": ".zshenv", "ragtime.fish": "fish/vendor_conf.d/ragtime.fish", "ragtime.vim": vimScript,
	} {
		script, err := shellScripts.ReadFile("shells/" + source)
		if err == nil {
			err = keepScript(filepath.Join(dir, name), blanks.Replace(string(script)))
		}
		if err != nil {
			return err
		}
	}
	env := environment(launch.Env)
	env.override("ZDOTDIR", dir)
	env.override("RAGTIME_VIM", filepath.Join(dir, vimScript))
	env["PROMPT_COMMAND"] = strings.TrimSpace(env["PROMPT_COMMAND"] + "\n" + prompt)
	env["XDG_DATA_DIRS"] = dir + ":" + cmp.Or(env["XDG_DATA_DIRS"], "/usr/local/share:/usr/share")
	// These reach a bash whose start-up file replaces PROMPT_COMMAND.
	for _, program := range installed {
		env["BASH_FUNC_"+program+"%%"] = "() { " + shellquote.Join(filepath.Join(shims, program, program)) + ` "$@"; }`
	}
	if flags := launch.Argv[1:]; filepath.Base(launch.Argv[0]) == "bash" && (len(flags) == 0 || slices.Equal(flags, []string{"-i"})) {
		launch.Argv = slices.Concat(launch.Argv[:1], []string{"--rcfile", filepath.Join(dir, "rc.bash")}, flags)
	}
	return nil
}
