//go:build darwin || likemac

package pty

// Marks says whether this system keeps a Mark.
const Marks = false

// setMark does nothing: on macOS a tree is known by session and descent alone.
func setMark(Mark) {}

// MarkOf returns 0, since macOS has nowhere to keep a mark.
func MarkOf(int) Mark { return 0 }
