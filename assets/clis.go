package assets

import (
	"embed"
	"io/fs"
)

//go:embed clis/*.yaml
var clis embed.FS

// CLIs returns the descriptions of the built-in agent CLIs, at the root of the result.
func CLIs() fs.FS {
	sub, _ := fs.Sub(clis, "clis") // fails only for a malformed name
	return sub
}
