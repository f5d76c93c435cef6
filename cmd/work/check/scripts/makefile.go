package scripts

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// targets notes those of make or just that the arguments name, with the ones that they need and the variables that they use.
func (f *Finder) targets(dir string, args []string, files ...string) {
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
		f.part(Part{file, "what any target may use"}, m.shared)
		f.includes(dir, m)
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
		if m.needs[name] != nil && f.part(Part{file, "the target " + name}, text) {
			args = append(args, needs...)
			if strings.Contains(strings.Join(needs, " "), "$") { // a variable may stand for any target
				f.names(dir, files[found:found+1])
			}
			f.names(dir, strings.Fields(text))
			f.Script(m.recipes[name], dir)
		}
	}
}

// includes notes the whole of each file that a makefile includes, directly or not.
func (f *Finder) includes(dir string, m makefile) {
	f.names(dir, m.included)
	for _, name := range m.included {
		if file := path.Join(dir, name); f.read(file) != "" && f.part(Part{file, "the included text"}, f.read(file)) {
			f.includes(dir, parseMakefile(f.read(file)))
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
	included  []string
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
		case slices.Contains([]string{"include", "-include", "sinclude"}, strings.Fields(line)[0]):
			m.included = append(m.included, strings.Fields(line)[1:]...)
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
