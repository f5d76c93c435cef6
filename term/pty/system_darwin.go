package pty

import "golang.org/x/sys/unix"

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

// setMark does nothing: on macOS a tree is known by session and descent alone.
func setMark(Mark) {}

// MarkOf returns 0, since macOS has nowhere to keep a mark.
func MarkOf(int) Mark { return 0 }
