package config

import (
	"path/filepath"
	"time"
)

// settle lets an editor finish a save of several steps, between which the file is absent or empty.
const settle = 50 * time.Millisecond

// withTarget is path and, when it is a link into a dotfiles folder, the file behind it.
func withTarget(path string) []string {
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return []string{path, target}
	}
	return []string{path}
}
