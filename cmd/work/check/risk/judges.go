package risk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// A judge is a script, a make target or a package's script that decides whether work passes, or that runs unconfined.
type judge struct{ file, part string }

func (j judge) String() string {
	if j.part == "" {
		return j.file
	}
	return j.part + " in " + j.file
}

// reader returns a function that gives the text of a tree's file, or "" if it has none. It adds its errors to err.
func reader(ctx context.Context, repo git.Repo, tree string, err *error) func(file string) string {
	texts := map[string]string{}
	return func(file string) string {
		if _, known := texts[file]; !known && !strings.HasPrefix(file, "../") {
			var text strings.Builder
			if unread := repo.ReadFile(ctx, &text, tree, file); !git.Exited(unread, 128) { // which is for a file that is not there
				*err = errors.Join(*err, unread)
			}
			texts[file] = text.String()
		}
		return texts[file]
	}
}

// changedJudges returns those that the base has, and that the work changes.
func changedJudges(repo git.Repo, req Request, changed map[string]bool, inBase, inWork func(file string) string) (names []string) {
	find := func(read func(string) string) map[judge]string {
		f := finder{read: read, found: map[judge]string{}}
		f.script(req.Check+"\n"+req.Setup, req.Folder)
		for _, command := range repo.FilterCommands() {
			for _, words := range commands(command) {
				for _, word := range words {
					f.file(".", word)
				}
			}
		}
		for file := range changed {
			if path.Base(file) == "package.json" {
				f.packageScripts(path.Dir(file), "test")
			}
		}
		return f.found
	}
	before, after := find(inBase), find(func(file string) string {
		if changed[file] {
			return inWork(file)
		}
		return inBase(file)
	})
	for j, text := range before {
		if j.part == "" && changed[j.file] && inBase(j.file) != "" || j.part != "" && text != after[j] {
			names = append(names, j.String())
		}
	}
	slices.Sort(names)
	return names
}

// Scripts returns the files that a script for sh runs directly, as far as its words show. It runs in the folder dir.
func Scripts(script, dir string) (files []string) {
	f := finder{read: func(string) string { return "" }, found: map[judge]string{}}
	f.script(script, dir)
	for j := range f.found {
		files = append(files, j.file)
	}
	return files
}

// Inputs returns what a script depends on in a commit, as far as its words show: the files that it names in any way, and the make
// targets and packages' scripts that it runs, with the files that those name. Each comes with a text that changes when it does.
func Inputs(ctx context.Context, repo git.Repo, commit string, files map[string]git.Entry, script, dir string) (inputs map[string]string, err error) {
	read := reader(ctx, repo, commit, &err)
	f := finder{found: map[judge]string{}, everyWord: true, read: func(file string) string {
		if !files[file].IsFile() {
			return ""
		}
		return read(file)
	}}
	f.script(script, dir)
	inputs = map[string]string{}
	for j, text := range f.found {
		if j.part != "" {
			inputs[j.String()] = text
		} else if files[j.file].Exists() {
			inputs[j.file] = fmt.Sprint(files[j.file])
		} else if strings.Contains(path.Base(j.file), "*.") { // a bare * would take in the sources
			for file, entry := range files {
				if matched, _ := path.Match(j.file, file); matched {
					inputs[file] = fmt.Sprint(entry)
				}
			}
		}
	}
	return inputs, err
}

// A finder follows commands through make targets and packages' scripts. It does not read the files that those run.
type finder struct {
	read      func(file string) string // "" if there is none
	found     map[judge]string         // the text of each part
	everyWord bool                     // it takes each for a file, and not only those that are run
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

func (f *finder) file(dir, word string) {
	if !path.IsAbs(word) {
		f.found[judge{file: path.Join(dir, word)}] = ""
	}
}

func (f *finder) script(script, dir string) {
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
func (f *finder) command(words []string, dir string) {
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
			f.packageScripts(path.Join(dir, folder), rest...)
		case i == 0 && strings.Contains(word, "/"), wrapped && path.Ext(word) == ".sh":
			f.file(dir, word)
		}
	}
}

// names notes words that may be the names of files, if every one counts.
func (f *finder) names(dir string, words []string) {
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
func (f *finder) interpreted(dir string, args []string) {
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
func (f *finder) part(j judge, text string) bool {
	_, seen := f.found[j]
	f.found[j] = text
	return !seen
}

// packageScripts notes those that the words name, with the ones that run before and after them.
func (f *finder) packageScripts(dir string, words ...string) {
	file := path.Join(dir, "package.json")
	var manifest struct{ Scripts map[string]string }
	text := strings.TrimPrefix(f.read(file), "\ufeff")
	_ = json.Unmarshal([]byte(text), &manifest) // one that cannot be read has no scripts
	scripts := manifest.Scripts
	if text != "" && (len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return word == "ci" || word == "install" || word == "i" })) {
		// A setup on the user's own commit runs these unconfined, so even a first one counts.
		f.part(judge{file, "the install scripts"}, strings.Join([]string{scripts["preinstall"], scripts["install"], scripts["postinstall"], scripts["prepare"]}, "\n"))
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		named := slices.ContainsFunc(words, func(word string) bool {
			matched, _ := path.Match(word, name) // as in `run-s test:*`. A word that is no pattern names none
			return matched || word == "t" && name == "test"
		})
		if text := scripts["pre"+name] + "\n" + scripts[name] + "\n" + scripts["post"+name]; named && f.part(judge{file, "the script " + name}, text) {
			f.script(text, dir)
		}
	}
}

// targets notes those of make or just that the arguments name, with the ones that they need and the variables that they use.
func (f *finder) targets(dir string, args []string, files ...string) {
	args, folder := takeOption(args, "-C", "--directory")
	args, named := takeOption(args, "-f", "--file", "--justfile")
	if dir = path.Join(dir, folder); named != "" {
		files = []string{named}
	}
	found := slices.IndexFunc(files, func(name string) bool { return f.read(path.Join(dir, name)) != "" })
	if found < 0 {
		return
	}
	file := path.Join(dir, files[found])
	m := parseMakefile(f.read(file))
	if f.everyWord {
		f.part(judge{file, "what any target may use"}, m.shared)
	}
	if args = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return m.recipes[word] == "" && m.needs[word] == nil }); len(args) == 0 {
		args = []string{m.first}
	}
	uses := regexp.MustCompile(`(?:\$[({]|\{\{ *)(\w+)`)
	for len(args) > 0 {
		name := args[0]
		args = args[1:]
		// A name with a dot is a file to be built, which comes and goes with the sources.
		needs := slices.DeleteFunc(slices.Clone(m.needs[name]), func(need string) bool { return !f.everyWord && strings.ContainsAny(need, "./$%") })
		text := strings.Join(needs, " ") + "\n" + m.recipes[name] + m.special
		for _, use := range uses.FindAllStringSubmatch(m.recipes[name], -1) {
			text += m.variables[use[1]]
		}
		if m.needs[name] != nil && f.part(judge{file, "the target " + name}, text) {
			args = append(args, needs...)
			f.names(dir, strings.Fields(text))
			f.script(m.recipes[name], dir)
		}
	}
}

type makefile struct {
	first     string
	needs     map[string][]string // not nil for any target
	recipes   map[string]string
	variables map[string]string // the lines that set each
	special   string            // the lines that change what every recipe means
	shared    string            // all lines but those of targets with plain names
}

func parseMakefile(text string) makefile {
	m := makefile{needs: map[string][]string{}, recipes: map[string]string{}, variables: map[string]string{}}
	assignment := regexp.MustCompile(`^(?:export +|override +)?([\w.]+)\s*[:?+!]*=`)
	var current []string
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r\n", "\n").Replace(text)) {
		line = strings.TrimRight(line, "\n") + "\n"
		targets, rest, isRule := strings.Cut(line, ":")
		inRule := false
		switch set := assignment.FindStringSubmatch(line); {
		case strings.TrimSpace(line) == "" || strings.TrimSpace(line)[0] == '#':
			continue
		case line[0] == '\t' || line[0] == ' ':
			for _, name := range current {
				m.recipes[name] += line
			}
			inRule = line[0] == '\t'
		case strings.HasPrefix(line, ".IGNORE"), set != nil && slices.Contains([]string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".DEFAULT_GOAL"}, set[1]):
			m.special += line
		case set != nil:
			m.variables[set[1]] += line
		case isRule:
			rest, _, _ = strings.Cut(rest, "#")
			needs, recipe, _ := strings.Cut(strings.TrimLeft(rest, ":"), ";")
			current, inRule = strings.Fields(targets), true
			for _, name := range current {
				m.needs[name], m.recipes[name] = append(append([]string{}, m.needs[name]...), strings.Fields(needs)...), m.recipes[name]+recipe
				if m.first == "" && name[0] != '.' && !strings.Contains(name, "%") {
					m.first = name
				}
			}
		}
		if !inRule || slices.ContainsFunc(current, func(name string) bool { return strings.ContainsAny(name, "%$") || name[0] == '.' && name != ".PHONY" }) {
			m.shared += line
		}
	}
	return m
}
