package views

import (
	"slices"

	"ragtime/cmd/repo/project"
	"ragtime/rules"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

func (s *Set) asksForTrust(p rules.Project) bool {
	return !p.Trusted && !slices.Contains(s.declined, p.Digest)
}

// reviewTrust shows the changed files of the project that the status bar names,
// or else of one that was declined.
// Trust is given to the very bytes shown: if they change meanwhile, y is refused.
func (s *Set) reviewTrust() {
	projects := s.app.Rules.Projects()
	i := slices.IndexFunc(projects, s.asksForTrust)
	if i < 0 {
		s.declined = nil
		i = slices.IndexFunc(projects, s.asksForTrust)
	}
	if i < 0 {
		s.host.Flash("no project asks for trust")
		return
	}
	p := projects[i]
	trust := func() {
		if err := s.app.Rules.Trust(p.Root, p.Digest); err != nil {
			s.host.Fail(err)
		} else {
			s.host.Flash("trusted " + project.Name(p.Root))
		}
	}
	decline := func() {
		s.declined = append(s.declined, p.Digest)
		s.facts.Problems = s.problems()
	}
	pager.Note{
		Heading: "Trust " + p.Root + "?",
		Body:    func(t *theme.Theme, width int) []theme.Line { return changedFiles(t, p, width) },
		Actions: view.Bindings{view.Bind("y", "trust", trust), view.Bind("n", "not now", decline)},
	}.Show(s.host)
}

func changedFiles(t *theme.Theme, p rules.Project, width int) []theme.Line {
	lines := theme.Paragraph(t.Warn, "These files can start programs and approve your agents' tool calls. "+
		"Any later change to them asks again.", width)
	for _, name := range p.Changed {
		lines = append(lines, nil, theme.Line{theme.S(t.Heading, name)})
		if content, ok := p.Content[name]; ok {
			lines = append(lines, theme.Paragraph(t.Text, string(content), width)...)
		} else {
			lines = append(lines, theme.Line{theme.S(t.Muted, "has been deleted")})
		}
	}
	return lines
}
