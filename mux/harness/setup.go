package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tailscale/hujson"
)

// Setup says how a CLI's own settings get Ragtime's hooks.
type Setup struct {
	// Needed is true if the CLI cannot be given hooks for one launch.
	Needed bool `yaml:"needed"`
	// Folder is where its settings are: the first of these whose variables are all set.
	Folder []string `yaml:"folder"`
	// Settings is a JSON file of the user's there, to whose "hooks" Ragtime's are added.
	Settings string `yaml:"settings"`
	// Files there are Ragtime's own.
	Files map[string]string `yaml:"files"`
}

// CanSetUp reports whether the description has a setup.
func (h *Harness) CanSetUp() bool { return h.AtSetup.Settings != "" || len(h.AtSetup.Files) > 0 }

// NoHooks tells the user that an agent runs without hooks.
func (h *Harness) NoHooks(remedy string) string {
	return fmt.Sprintf("%s has no hooks, so rules and the trace miss it: %s", h.Name, remedy)
}

// SetupRemedy tells the user how the CLI gets hooks however it is started.
func (h *Harness) SetupRemedy() string {
	if !h.CanSetUp() {
		return fmt.Sprintf("start it as plain `%s`, in a new pane", h.Program)
	}
	return fmt.Sprintf("run `rt setup %s` once, and start it again", h.Name)
}

func (h *Harness) folder(u User) (folder string) {
	for _, candidate := range h.AtSetup.Folder {
		complete := true
		folder = os.Expand(candidate, func(name string) string {
			complete = complete && u.Getenv(name) != ""
			return u.Getenv(name)
		})
		if complete {
			break
		}
	}
	return folder
}

func (h *Harness) settingsFile(u User) string { return filepath.Join(h.folder(u), h.AtSetup.Settings) }

// setupPath is the file that shows whether the CLI is set up.
func (h *Harness) setupPath(u User) string {
	if h.AtSetup.Settings != "" {
		return h.settingsFile(u)
	}
	return filepath.Join(h.folder(u), slices.Max(slices.Collect(maps.Keys(h.AtSetup.Files))))
}

// IsSetUp reports whether the CLI's own settings call rt.
func (h *Harness) IsSetUp(u User) bool {
	if !h.CanSetUp() {
		return false
	}
	data, err := os.ReadFile(h.setupPath(u))
	return err == nil && (h.AtSetup.Settings == "" || h.calls(string(data), "hook"))
}

// SetUp puts Ragtime's hooks in the CLI's own settings, once, and keeps all
// else there. It returns the file.
func (h *Harness) SetUp(u User) (string, error) {
	s, err := h.withoutHooks(u)
	if err == nil && s != nil {
		err = h.addHooks(u, s)
	}
	if more := h.dialect().setUp; err == nil && more != nil {
		err = more(h, u, s)
	}
	if err == nil && s != nil {
		err = s.save()
	}
	if err != nil {
		return "", err
	}
	return h.setupPath(u), h.writeFiles(h.AtSetup.Files, h.folder(u), u, nil)
}

// UndoSetUp returns the file, or "" if there was nothing to undo.
func (h *Harness) UndoSetUp(u User) (string, error) {
	s, err := h.withoutHooks(u)
	if err != nil || !h.IsSetUp(u) {
		return "", err
	}
	if more := h.dialect().undoSetUp; more != nil {
		err = more(h, u, s)
	}
	if err == nil && s != nil {
		err = s.save()
	}
	for name := range h.AtSetup.Files {
		err = errors.Join(err, removeWithFolders(h.folder(u), name))
	}
	return h.setupPath(u), err
}

// removeWithFolders removes a file under root, and the folders that held nothing else.
func removeWithFolders(root, name string) error {
	if err := os.Remove(filepath.Join(root, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		_ = syscall.Rmdir(filepath.Join(root, dir)) // one that is a link or has files stays
	}
	return nil
}

func (h *Harness) addHooks(u User, s *settings) error {
	for _, native := range h.natives() {
		if err := s.add(h.entry(u, native), "hooks", native); err != nil {
			return err
		}
	}
	return nil
}

// withoutHooks reads the user's settings file, if the setup has one, and takes
// out rt's hooks, with whatever held only them.
func (h *Harness) withoutHooks(u User) (*settings, error) {
	if !h.CanSetUp() {
		return nil, fmt.Errorf("%s has no hooks to set up", h.Name)
	}
	if h.AtSetup.Settings == "" {
		return nil, nil
	}
	s, err := readSettings(h.settingsFile(u))
	if err != nil {
		return nil, err
	}
	isOurs := func(_ string, hook *hujson.Value) bool { return h.calls(hook.String(), "hook") }
	inEntry := func(_ string, entry *hujson.Value) bool {
		if group := entry.Find("/hooks"); group != nil {
			return prune(group, isOurs)
		}
		return isOurs("", entry)
	}
	inEvent := func(_ string, event *hujson.Value) bool { return prune(event, inEntry) }
	prune(&s.root, func(key string, v *hujson.Value) bool { return key == "hooks" && prune(v, inEvent) })
	return s, nil
}
