//go:build darwin || likemac

package pty

// Marks says whether this system keeps a Mark.
const Marks = false

// MarkOf returns 0, since macOS has nowhere to keep a mark.
func MarkOf(int) Mark { return 0 }
