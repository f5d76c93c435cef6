//go:build darwin || likemac

package mux

import "os"

// memoryFile is a file that has no name.
func memoryFile() (*os.File, error) {
	file, err := os.CreateTemp("", "spool")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
