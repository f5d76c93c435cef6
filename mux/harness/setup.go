package harness

import (
	"fmt"

	"github.com/tailscale/hujson"
)

// installer says how a CLI's own settings get Ragtime's hooks.
type installer struct {
	// file is the JSON file that holds the hooks.
	file func(Host) string
	// add and remove do what the CLI needs beyond that. Either may be nil.
	add    func(*Harness, Host, *settings) error
	remove func(*Harness, Host, *settings) error
}

// IsSetUp reports whether the CLI's own settings call rt.
func (h *Harness) IsSetUp(o Host) bool {
	if h.setup.file == nil {
		return false
	}
	s, err := readSettings(h.setup.file(o))
	return err == nil && h.calls(s.String(), "hook")
}

// Setup puts Ragtime's hooks in the CLI's own settings, once, and keeps all
// else there. It returns the file.
func (h *Harness) Setup(o Host) (string, error) {
	s, err := h.withoutHooks(o)
	if err != nil {
		return "", err
	}
	if err := h.addHooks(o, s); err != nil {
		return "", err
	}
	if h.setup.add != nil {
		if err := h.setup.add(h, o, s); err != nil {
			return "", err
		}
	}
	return s.path, s.save()
}

// RemoveSetup undoes Setup. It returns the file, or "" if there was nothing to undo.
func (h *Harness) RemoveSetup(o Host) (string, error) {
	wasSetUp := h.IsSetUp(o)
	s, err := h.withoutHooks(o)
	if err != nil || !wasSetUp {
		return "", err
	}
	if h.setup.remove != nil {
		return s.path, h.setup.remove(h, o, s)
	}
	return s.path, s.save()
}

func (h *Harness) addHooks(o Host, s *settings) error {
	for _, spec := range h.hooks {
		if err := s.add(h.hookGroup(o), "hooks", spec.native); err != nil {
			return err
		}
	}
	return nil
}

// withoutHooks reads the settings and takes out rt's hooks, with whatever held only them.
func (h *Harness) withoutHooks(o Host) (*settings, error) {
	if h.setup.file == nil {
		return nil, fmt.Errorf("%s has no hooks to set up", h.Name)
	}
	s, err := readSettings(h.setup.file(o))
	if err != nil {
		return nil, err
	}
	isOurs := func(_ string, hook *hujson.Value) bool { return h.calls(hook.String(), "hook") }
	inGroup := func(_ string, group *hujson.Value) bool { return prune(group.Find("/hooks"), isOurs) }
	inEvent := func(_ string, event *hujson.Value) bool { return prune(event, inGroup) }
	prune(&s.root, func(key string, v *hujson.Value) bool { return key == "hooks" && prune(v, inEvent) })
	return s, nil
}
