package steps

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// namedIn returns the tasks whose files the log of a failure names. If it names none, they are those whose files
// it names a test of, as cart_test.go is of cart.go. It is only a hint of which to check alone.
func namedIn(log string, paths map[string][]string) []string {
	// These are how the common test runners and compilers speak of what has not failed.
	harmless := regexp.MustCompile(`(?i)^\s*(ok|pass|--- pass|=== run|compiling|checking|[✓✔?])\s|\b(passed|skipped|ok)\s*(\[.*\])?$|\bwarning\b|\s[.sx]+\s+\[\s*\d+%\]$`)
	byName, stems := map[string][]string{}, map[string]bool{}
	for line := range strings.Lines(ansi.Strip(log)) {
		if line = strings.TrimSpace(line); harmless.MatchString(line) {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, endsPath) {
			word = path.Clean(strings.TrimRight(word, "."))
			if name := path.Base(word); strings.ContainsAny(word, "./") {
				byName[name] = append(byName[name], word)
				stems[testedBy(name)] = true
			}
		}
	}
	outright := tasksWith(paths, func(file string) bool {
		return slices.ContainsFunc(byName[path.Base(file)], func(word string) bool {
			return strings.HasSuffix("/"+word, "/"+file) || strings.HasSuffix(file, "/"+word)
		})
	})
	if outright != nil {
		return outright
	}
	delete(stems, "")
	return tasksWith(paths, func(file string) bool { return stems[strings.TrimSuffix(path.Base(file), path.Ext(file))] })
}

// namesAny reports whether a text has the whole path of any of the files. A bare word, such as main, does not count.
func namesAny(text string, files []string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, endsPath), func(word string) bool {
		word = strings.TrimRight(word, ".")
		return strings.ContainsAny(word, "./") && slices.Contains(files, word)
	})
}

func endsPath(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+@", r)
}

// testedBy returns the name, without its extension, of the file that a test is named after, or "".
func testedBy(name string) string {
	name = strings.TrimSuffix(name, path.Ext(name))
	for _, suffix := range []string{"_test", ".test", "_spec", ".spec", "Test"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return stem
		}
	}
	if stem, ok := strings.CutPrefix(name, "test_"); ok {
		return stem
	}
	return ""
}

func tasksWith(paths map[string][]string, matches func(file string) bool) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(paths)) {
		if slices.ContainsFunc(paths[id], matches) {
			ids = append(ids, id)
		}
	}
	return ids
}
