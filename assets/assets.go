// Package assets holds the files that are compiled into the binary.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed rules/*
var files embed.FS

// Rules returns the built-in rule files and modules, at the root of the result.
func Rules() fs.FS {
	sub, _ := fs.Sub(files, "rules") // fails only for a malformed name
	return sub
}
