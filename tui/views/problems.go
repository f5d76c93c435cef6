package views

import (
	"fmt"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/tui/pager"
	"ragtime/tui/statusbar"
)

// problems lists what is wrong with the set-up: mistakes first, as they are the newest news.
func (s *Set) problems() []statusbar.Problem {
	a := s.app
	var found []statusbar.Problem
	broken := func(text string) { found = append(found, statusbar.Problem{Text: shorten(a, text), Broken: true}) }
	if err := a.Config.Problem(); err != nil {
		broken(err.Error())
	}
	for _, problem := range a.Rules.Problems() {
		broken(problem)
	}
	for _, p := range a.Rules.Projects() {
		if s.asksForTrust(p) {
			text := fmt.Sprintf("%s asks for trust: %s", project.Name(p.Root), strings.Join(p.Changed, ", "))
			if p.ScriptsOff {
				text = project.Name(p.Root) + "'s scripts are off; it asks for trust: " + strings.Join(p.Changed, ", ")
			}
			found = append(found, statusbar.Problem{Text: text, Command: "review-trust", Does: "review"})
		}
	}
	if a.Home.Outdated() {
		found = append(found, statusbar.Problem{Text: app.Outdated})
	}
	// One can work all day with no mount, so this needs a row only until it has been read.
	if mount := a.Mount.Status(); mount.Mounted {
		a.MountProblemRead.Store(nil)
	} else if read := a.MountProblemRead.Load(); read == nil || *read != mount.Reason {
		found = append(found, statusbar.Problem{Text: mount.Reason, Command: "problems", Does: "hide"})
	}
	return found
}

// shorten drops the start of the path in file:line: cause, so that the rest fits in 80 columns.
func shorten(a *app.App, problem string) string {
	for _, p := range a.Rules.Projects() {
		if rest, ok := strings.CutPrefix(problem, p.Dir+"/"+project.Folder); ok {
			return project.Name(p.Root) + "/" + project.Folder + rest
		}
	}
	return strings.TrimPrefix(problem, string(a.Home)+"/")
}

// showProblems lists them all, and takes the mount's off the bar.
func (s *Set) showProblems() {
	mount := s.app.Mount.Status()
	s.app.MountProblemRead.Store(&mount.Reason)
	s.facts.Problems = s.problems()
	var texts []string
	for _, problem := range s.facts.Problems {
		texts = append(texts, problem.Text)
	}
	if !mount.Mounted {
		texts = append(texts, mount.Reason)
	}
	if texts == nil {
		s.host.Flash("the config, the rules and the mount are all in order")
		return
	}
	pager.Note{Heading: "Problems", Body: pager.Text(strings.Join(texts, "\n\n"))}.Show(s.host)
}
