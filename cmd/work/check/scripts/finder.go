package scripts

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Finder follows commands through make targets and packages' scripts. It does not read the files that those run.
type Finder struct {
	Found     map[Part]string // the text of each that has a name
	read      func(file string) string
	everyWord bool // it takes each for a file, and not only those that are run
}

// NewFinder takes a function that gives a file's text, or "" if there is no such file.
func NewFinder(read func(file string) string) *Finder {
	return &Finder{Found: map[Part]string{}, read: read}
}

// commands splits a script into its simple commands, roughly: quotes only go, so `sh -c 'make test'` shows its words too.
func commands(script string) (all [][]string) {
	script = strings.NewReplacer("\\\n", " ", `"`, "", "'", "", "${PWD}/", "./", "$PWD/", "./", "$(CURDIR)/", "./", "$(MAKE)", "make", "${MAKE}", "make").Replace(script)
	for line := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("\n;&|()`", r) }) {
		if words := strings.Fields(strings.TrimLeft(line, " \t@-+")); len(words) > 0 && words[0][0] != '#' {
			all = append(all, words)
		}
	}
	return all
}

func (f *Finder) file(dir, word string) {
	if !path.IsAbs(word) {
		f.Found[Part{File: path.Join(dir, word)}] = ""
	}
}

// Words notes each word of a script as a file.
func (f *Finder) Words(script, dir string) {
	for _, word := range slices.Concat(commands(script)...) {
		f.file(dir, word)
	}
}

// Script notes what a script runs from the folder dir.
func (f *Finder) Script(script, dir string) {
	dirs := []string{dir} // a subshell may have undone a cd, so each stays possible
	for _, words := range commands(script) {
		for _, dir := range slices.Clone(dirs) {
			if len(words) > 1 && words[0] == "cd" && len(dirs) < 16 {
				dirs = append(dirs, path.Join(dir, words[1]))
			} else {
				f.command(words, dir)
			}
		}
	}
}

// command looks at each word, since the program may come after others such as env, timeout or `uv run`.
func (f *Finder) command(words []string, dir string) {
	f.names(dir, words)
	start := max(0, slices.IndexFunc(words, func(word string) bool { return !leadsUpToProgram(word) }))
	wrapped := slices.ContainsFunc(words[:start], isWrapper)
	words = words[start:]
	for i, word := range words {
		rest := words[i+1:]
		switch program := strings.TrimRight(path.Base(word), "0123456789."); {
		case i == 0 && (word == "." || word == "source"), slices.Contains(interpreters(), program):
			f.interpreted(dir, rest)
		case program == "make" || program == "gmake":
			f.targets(dir, rest, "GNUmakefile", "makefile", "Makefile")
		case program == "just":
			f.targets(dir, rest, "justfile", "Justfile", ".justfile")
		case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, program):
			rest, folder := takeOption(rest, "--prefix", "--dir", "--cwd", "-C")
			f.PackageScripts(path.Join(dir, folder), rest...)
		case i == 0 && strings.Contains(word, "/"), wrapped && path.Ext(word) == ".sh":
			f.file(dir, word)
		}
	}
}

// names notes words that may be the names of files, if every one counts.
func (f *Finder) names(dir string, words []string) {
	if f.everyWord {
		for _, word := range words {
			f.file(dir, word[strings.LastIndexAny(word, "=<")+1:])
		}
	}
}

// leadsUpToProgram reports whether a word at the start of a command is a variable, a keyword, or a wrapper with its options and numbers.
func leadsUpToProgram(word string) bool {
	return strings.Contains(word, "=") || strings.ContainsAny(word[:1], "-0123456789") || isWrapper(word) ||
		slices.Contains([]string{"if", "then", "else", "do", "!", "{", "exec", "env", "time"}, word)
}

func isWrapper(word string) bool {
	return slices.Contains([]string{"timeout", "nice", "nohup", "xvfb-run", "uv", "nix"}, word)
}

// interpreted notes the script among an interpreter's arguments. A bare word after an option may be its value, as in -o errexit.
func (f *Finder) interpreted(dir string, args []string) {
	for i, arg := range args {
		if runsNoFile(arg) {
			return
		} else if arg[0] == '-' {
			continue
		}
		if f.file(dir, arg); i == 0 || args[i-1][0] != '-' || args[i-1] == "-c" || strings.ContainsAny(arg, "./") {
			return
		}
	}
}

func interpreters() []string {
	return []string{"sh", "bash", "dash", "zsh", "ksh", "fish", "python", "node", "tsx", "ts-node", "ruby", "perl", "php", "lua", "pwsh", "Rscript"}
}

// runsNoFile reports whether an interpreter's option makes what follows a module, or a file to test or to lint.
func runsNoFile(option string) bool {
	return slices.Contains([]string{"-m", "-n", "--test", "--check"}, option)
}

// takeOption returns the words without an option that has one of the names, and its value.
func takeOption(words []string, names ...string) (rest []string, value string) {
	for i, word := range words {
		if name, value, joined := strings.Cut(word, "="); joined && slices.Contains(names, name) {
			return slices.Concat(words[:i], words[i+1:]), value
		} else if slices.Contains(names, word) && i+1 < len(words) {
			return slices.Concat(words[:i], words[i+2:]), words[i+1]
		}
	}
	return words, ""
}

// part notes one, and reports whether it is new.
func (f *Finder) part(p Part, text string) bool {
	_, seen := f.Found[p]
	f.Found[p] = text
	return !seen
}

// PackageScripts notes those that the words name, with the ones that run before and after them.
func (f *Finder) PackageScripts(dir string, words ...string) {
	file := path.Join(dir, "package.json")
	var manifest struct{ Scripts map[string]string }
	text := strings.TrimPrefix(f.read(file), "\ufeff")
	_ = json.Unmarshal([]byte(text), &manifest) // one that cannot be read has no scripts
	scripts := manifest.Scripts
	if text != "" && (len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return word == "ci" || word == "install" || word == "i" })) {
		// A setup on the user's own commit runs these unconfined, so even a first one counts.
		f.part(Part{file, "the install scripts"}, strings.Join([]string{scripts["preinstall"], scripts["install"], scripts["postinstall"], scripts["prepare"]}, "\n"))
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		named := slices.ContainsFunc(words, func(word string) bool {
			matched, _ := path.Match(word, name) // as in `run-s test:*`. A word that is no pattern names none
			return matched || word == "t" && name == "test"
		})
		if text := scripts["pre"+name] + "\n" + scripts[name] + "\n" + scripts["post"+name]; named && f.part(Part{file, "the script " + name}, text) {
			f.Script(text, dir)
		}
	}
}
