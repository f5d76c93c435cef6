package harness

import (
	"net/url"
	"path/filepath"
)

// openCodeLaunch adds the launch's files, as plugins, to the settings that the user may have in the same variable.
func openCodeLaunch(h *Harness, l Launch, start *Start) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	if h.IsSetUp(l.User) {
		return nil
	}
	s, err := parseSettings(variable, []byte(l.Getenv(variable)))
	if err != nil {
		return err
	}
	for name := range h.AtLaunch.Files {
		plugin := url.URL{Scheme: "file", Path: filepath.Join(h.launchDir(l), name)}
		if err := s.add(plugin.String(), "plugin"); err != nil {
			return err
		}
	}
	s.root.Minimize()
	start.Env[variable] = s.String()
	return nil
}
