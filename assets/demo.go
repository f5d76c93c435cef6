package assets

import (
	"embed"
	"io/fs"
)

//go:embed demo
var demo embed.FS

// Demo returns the team file and the scripts of `rt demo`, at the root of the result.
func Demo() fs.FS {
	sub, _ := fs.Sub(demo, "demo") // fails only for a malformed name
	return sub
}
