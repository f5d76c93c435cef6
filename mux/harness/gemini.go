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

// geminiVerdict goes by the nearest folder that is on the list, as Gemini CLI does.
func geminiVerdict(list *settings, dir string) string {
	if verdict := list.text(pointerTo(dir)); verdict != "" || dir == filepath.Dir(dir) {
		return verdict
	}
	return geminiVerdict(list, filepath.Dir(dir))
}

func geminiLaunch(h *Harness, l Launch, start *Start) error {
	add := func(arg string) { start.Args = h.Flags.parse(start.Args).with(arg) }
	list, err := geminiTrustList(h, l.User) // a broken list is Gemini's to report
	trusts := func(dir string) bool { return err == nil && strings.HasPrefix(geminiVerdict(list, dir), "TRUST_") }
	if len(l.Writable) > 0 && trusts(l.Tree) {
		add("--include-directories=" + strings.Join(l.Writable, ","))
	}
	// A worktree is as trusted as its project, unless the list speaks of it.
	inherits := l.WorktreeOf != "" && trusts(l.WorktreeOf) && geminiVerdict(list, l.Cwd) == ""
	if inherits {
		add("--skip-trust")
	}
	const policy = "--policy"
	if h.Flags.parse(start.Args).values(policy) == nil || h.Flags.parse(l.Args).values(policy) != nil {
		return nil
	}
	// The flag that the description has added would hide the user's own policies.
	folders := []string{h.folder(l.User)}
	if inherits || trusts(l.Cwd) {
		folders = append(folders, filepath.Join(l.Cwd, ".gemini"))
	}
	var paths []string
	for _, folder := range folders {
		own, err := readSettings(filepath.Join(folder, "settings.json"))
		for i := 0; err == nil && own.part(fmt.Sprint("/policyPaths/", i)) != ""; i++ {
			paths = append(paths, own.text(fmt.Sprint("/policyPaths/", i)))
		}
	}
	add(policy + "=" + cmp.Or(strings.Join(paths, ","), filepath.Join(folders[0], "policies")))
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
