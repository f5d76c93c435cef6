package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ShimFolder names the folder, in a home, of the stand-ins that send a CLI
// typed in a pane through rt. Each has a directory of its own there.
const ShimFolder = "agent-shims"

// LookPath finds the real program on a PATH, past the shims of any home.
func LookPath(program, path string) (string, error) {
	if strings.Contains(program, "/") {
		return program, nil
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) || filepath.Base(filepath.Dir(dir)) == ShimFolder {
			continue
		}
		file := filepath.Join(dir, program)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: executable file not found in $PATH", program)
}
