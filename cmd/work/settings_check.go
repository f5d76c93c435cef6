package work

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/project"
)

// Confined reports whether checks run confined.
func (s Settings) Confined() bool { return s.Confine == nil || *s.Confine }

// Home is that of the project's server.
func (p *Project) Home() home.Home { return p.service.Home }

// Prefix is the project's folder as a path from the top of its repository, or "".
func (p *Project) Prefix() string {
	return strings.TrimPrefix(project.At(p.Home(), p.Root()).Prefix, "/")
}

// checkMistake looks at the settings of the check, and of holds.
func (s Settings) checkMistake() (key, cause string) {
	switch {
	case s.Timeout < 0 || s.Timeout > 0 && s.Timeout < 100*time.Millisecond:
		return "timeout", "no check ends that soon: give a time such as 30m"
	case s.Check != "" && strings.TrimSpace(s.Check) == "":
		return "check", "the check is blank, so all work would pass it: give a script, or take it out"
	}
	for _, setting := range []struct {
		key, cause string
		needsCheck bool
	}{
		{"check", ScriptMistake(s.Check), false},
		{"setup", ScriptMistake(s.Setup), false},
		{"hold", Patterns(s.Hold.Paths).mistake(), false},
		{"timeout", "", s.Timeout != 0},
		{"keep", Patterns(s.Keep).mistake(), len(s.Keep) > 0},
		{"writable", grantMistake(s.Writable), len(s.Writable) > 0},
		{"readable", grantMistake(s.Readable), len(s.Readable) > 0},
	} {
		if setting.cause != "" {
			return setting.key, setting.cause
		} else if setting.needsCheck && s.Check == "" {
			return setting.key, setting.key + " is that of the `check`: add one, or take it out"
		}
	}
	return "", ""
}

// grantMistake looks at paths outside the check's tree.
func grantMistake(paths []string) string {
	for _, text := range paths {
		switch {
		case text == "":
			return `one of the paths is empty. YAML reads a bare ~ as nothing: for your home, write "~"`
		case strings.ContainsAny(text, "*?\x00\n"):
			return fmt.Sprintf("%q is no plain path: name the folder, which stands for all that is in it", text)
		case !regexp.MustCompile(`^(/|~$|~/|\$\{?\w)`).MatchString(text):
			return fmt.Sprintf("%q must start with /, ~/ or a $VARIABLE. The check's own tree needs no setting", text)
		}
	}
	return ""
}

// Patterns match files of a project, much as in .gitignore. One with a / before its end starts at the project's
// folder, and any other matches at any depth. One that matches a folder matches all that is in it.
type Patterns []string

// Match reports whether one matches a file. Both that and the project's folder are paths from the top of the checkout.
func (patterns Patterns) Match(folder, file string) bool {
	within, inFolder := file, folder == ""
	if !inFolder {
		within, inFolder = strings.CutPrefix(file, folder+"/")
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if pattern = strings.TrimSuffix(pattern, "/"); !strings.Contains(pattern, "/") || strings.HasPrefix(pattern, "**/") {
			return doublestar.MatchUnvalidated("**/"+pattern+"/**", file)
		}
		return inFolder && doublestar.MatchUnvalidated(path.Join(".", pattern, "**"), within)
	})
}

func (patterns Patterns) mistake() string {
	for _, pattern := range patterns {
		switch {
		case path.Join("/", strings.TrimSpace(pattern)) == "/" && !strings.Contains(pattern, ".."):
			return fmt.Sprintf("%q names no file or folder of the project", pattern)
		case slices.Contains(strings.Split(pattern, "/"), "..") || strings.HasPrefix(pattern, "~"):
			return fmt.Sprintf("%q is outside the project: give a path within it, such as build or db/*.sql", pattern)
		case strings.Contains(pattern, ", "):
			return fmt.Sprintf("%q would be one pattern: make each an item of the list, or write ? for the comma in a file's name", pattern)
		case strings.HasPrefix(pattern, "!"):
			return fmt.Sprintf("%q starts with !, but a pattern cannot take back another: list only what is meant", pattern)
		case !doublestar.ValidatePattern(pattern):
			return fmt.Sprintf("%q has a [ or { that is not closed, or ends in \\", pattern)
		}
	}
	return ""
}
