package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// shimFolder names the folder, in a home, of the stand-ins that send a CLI
// typed in a pane through rt. Each has a directory of its own there.
const shimFolder = "agent-shims"

// isOurs reports whether a path, or a line of shell, leads into the shims of any home.
func isOurs(text string) bool { return strings.Contains(text, "/"+shimFolder+"/") }

// LookPath finds the real program on a PATH, past the shims of any home.
func LookPath(program, path string) (string, error) {
	if strings.Contains(program, "/") {
		return program, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) || isOurs(dir) {
			continue
		}
		file := filepath.Join(dir, program)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: executable file not found in $PATH", program)
}
