package check

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/term"
	"ragtime/term/confine"
)

const maxHints = 3

// denials are the words of EACCES, EPERM and EXDEV, as programs print them.
var denials = []string{"permission denied", "not permitted", "eacces", "eperm", "accessdenied", "cross-device link"}

// explainDenials says which setting allows what a script's output says that it was denied. The kernel tells only the script.
func (r *run) explainDenials(policy confine.Policy, output string) (hints []string) {
	pathsIn := regexp.MustCompile(`(?:^|[\s'"` + "`" + `‘“(=]|unix://)((?:\.\./|/)[^\s'"` + "`" + `’”():,]+)`)
	lines, unnamed, looked := strings.Split(output, "\n"), false, 0
	for _, line := range lines {
		lower := strings.ToLower(line[:min(len(line), 2000)])
		if !slices.ContainsFunc(denials, func(words string) bool { return strings.Contains(lower, words) }) {
			continue
		}
		// The last path is the one that it was about. Those before it name the program or the place in it.
		found := pathsIn.FindAllStringSubmatch(line[:min(len(line), 2000)], -1)
		if len(found) == 0 {
			unnamed = true
		} else if hint := r.explainDenial(policy, found[len(found)-1][1]); hint != "" && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
		if looked++; len(hints) == maxHints || looked == 100 {
			break
		}
	}
	if len(hints) == 0 && unnamed {
		return []string{"it ran confined, which may be why it was denied something: the team file's land.writable and land.readable " +
			"allow more paths, and `confine: false` allows all"}
	}
	return hints
}

func (r *run) explainDenial(policy confine.Policy, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.dir, path)
	}
	path = r.resolve(filepath.Clean(path))
	access, by := policy.Access(path)
	switch {
	case by == r.resolve(string(r.home)):
		return "a confined check cannot use Ragtime or its home: only `confine: false` in the team file's land: allows that"
	case access == confine.None && slices.Contains(r.hidden, by):
		return fmt.Sprintf("a confined check may not read %s, which is in no commit: to allow that, add it to .worktreeinclude for a copy, "+
			"or to land.readable in the team file", r.shown(by))
	case access == confine.None && by != devices:
		return fmt.Sprintf("a confined check may not read %s: to allow that, add it to land.readable in the team file", r.shown(by))
	case access < confine.Write:
		return fmt.Sprintf("a confined check may not write or connect to %s: to allow that, add it or its folder to land.writable in the team file", r.shown(path))
	case holdsAny(filepath.Dir(path), slices.Concat(policy.Hidden, policy.ReadOnly)) && r.existing(path) == "":
		return fmt.Sprintf("%s holds what a confined check may not write, so nothing new can be made right in it: "+
			"add a folder of the check's own to land.writable", r.shown(filepath.Dir(path)))
	case strings.Contains(filepath.Base(path), "sock") && !withinAny(path, policy.Sockets):
		return fmt.Sprintf("a confined check may not connect to %s: to allow that, add it to land.writable in the team file", r.shown(path))
	}
	return ""
}

// shown is a path as the team file would have it.
func (r *run) shown(path string) string {
	for _, home := range r.paths("$HOME") {
		if rest, ok := strings.CutPrefix(path, home+"/"); ok {
			path = "~/" + rest
		}
	}
	return term.SafeLine(path)
}
