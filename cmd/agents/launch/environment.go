package launch

import (
	"maps"
	"slices"
	"strings"

	"ragtime/mux/agent"
	"ragtime/mux/harness"
)

const (
	// wasPrefix and a variable's name hold what the user had in it: a colon and the value, or nothing if it was not set.
	wasPrefix = "RAGTIME_WAS_"
	// typedVariable holds a shell's process id, a space, and the command that it is running.
	typedVariable    = "RAGTIME_TYPED"
	launchedVariable = agent.LaunchedVariable
)

// environment is a process's variables.
type environment map[string]string

func parseEnvironment(list []string) environment {
	env := environment{}
	for _, entry := range list {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func (e environment) list() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

func (e environment) get(name string) string { return e[name] }

// override sets a variable of the user's in a way that restore can undo.
func (e environment) override(name, value string) {
	e[wasPrefix+name] = ""
	if was, set := e[name]; set {
		e[wasPrefix+name] = ":" + was
	}
	e[name] = value
}

// restore takes out all that this package has put in, for any home.
func (e environment) restore() {
	for saved, value := range maps.Clone(e) {
		name, overridden := strings.CutPrefix(saved, wasPrefix)
		if !overridden {
			continue
		}
		delete(e, saved)
		if was, set := strings.CutPrefix(value, ":"); set {
			e[name] = was
		} else {
			delete(e, name)
		}
	}
	for name, separator := range map[string]string{"PATH": ":", "XDG_DATA_DIRS": ":", "PROMPT_COMMAND": "\n"} {
		if !isOurs(e[name]) {
			continue
		}
		if e[name] = strings.Join(slices.DeleteFunc(strings.Split(e[name], separator), isOurs), separator); e[name] == "" {
			delete(e, name)
		}
	}
	maps.DeleteFunc(e, func(name, value string) bool {
		return name == typedVariable || name == launchedVariable || name == harness.ResumeVariable || name == harness.DirVariable ||
			strings.HasPrefix(name, "BASH_FUNC_") && isOurs(value)
	})
}
