package views

import (
	"strings"

	"ragtime/cmd/app"
	"ragtime/tui/pager"
	"ragtime/tui/statusbar"
)

// notices lists what is wrong with the set-up: mistakes first, as they are the newest news.
func notices(a *app.App) []statusbar.Notice {
	var found []statusbar.Notice
	// A path in the home loses its start, so that the line and the cause fit in 80 columns.
	broken := func(text string) {
		found = append(found, statusbar.Notice{Text: strings.TrimPrefix(text, string(a.Home)+"/"), Broken: true})
	}
	if err := a.Config.Problem(); err != nil {
		broken(err.Error())
	}
	if mount := a.Mount.Status(); !mount.Mounted && mount.Reason != "" {
		found = append(found, statusbar.Notice{Text: mount.Reason})
	}
	return found
}

func (s *Set) showNotices() {
	if len(s.facts.Notices) == 0 {
		s.host.Flash("the config, the rules and the mount are all in order")
		return
	}
	var texts []string
	for _, notice := range s.facts.Notices {
		texts = append(texts, notice.Text)
	}
	pager.Note{Heading: "Problems", Body: pager.Text(strings.Join(texts, "\n\n"))}.Show(s.host)
}
