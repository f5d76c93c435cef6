package harness

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"
)

// Gemini CLI asks at every start about each added directory that its list of
// trusted folders does not cover. So the set-up puts the tree on that list, and
// a launch adds only what is on it.

const geminiTrusted = "TRUST_FOLDER"

func geminiTrustList(h *Harness, u User) (*settings, error) {
	return readSettings(cmp.Or(u.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(h.folder(u), "trustedFolders.json")))
}

// geminiTrusts goes by the nearest folder that is on the list, as Gemini CLI does.
func geminiTrusts(list *settings, dir string) bool {
	if verdict := list.text(pointerTo(dir)); verdict != "" || dir == filepath.Dir(dir) {
		return strings.HasPrefix(verdict, "TRUST_")
	}
	return geminiTrusts(list, filepath.Dir(dir))
}

func geminiLaunch(h *Harness, l Launch, start *Start) error {
	list, err := geminiTrustList(h, l.User)
	if err == nil && len(l.Writable) > 0 && geminiTrusts(list, l.Tree) { // a broken list is Gemini's to report
		start.Args = h.Flags.parse(start.Args).with("--include-directories=" + strings.Join(l.Writable, ","))
	}
	const allowed = "--allowed-tools"
	if parsed := h.Flags.parse(start.Args); parsed.values(allowed) != nil && h.Flags.parse(l.Args).values(allowed) == nil {
		// The flag that the description has added would hide the user's own list.
		own, err := readSettings(filepath.Join(h.folder(l.User), "settings.json"))
		for i := 0; err == nil && own.part(fmt.Sprint("/tools/allowed/", i)) != ""; i++ {
			start.Args = h.Flags.parse(start.Args).with(allowed + "=" + own.text(fmt.Sprint("/tools/allowed/", i)))
		}
	}
	return nil
}

func geminiSetUp(h *Harness, u User, _ *settings) error {
	list, err := geminiTrustList(h, u)
	if err == nil {
		_, err = list.ensure(geminiTrusted, u.Tree)
	}
	if err != nil {
		return err
	}
	return list.save()
}

func geminiUndoSetUp(h *Harness, u User, _ *settings) error {
	list, err := geminiTrustList(h, u)
	if err != nil || list.text(pointerTo(u.Tree)) != geminiTrusted {
		return err
	}
	prune(&list.root, func(key string, _ *hujson.Value) bool { return key == u.Tree })
	return list.save()
}
