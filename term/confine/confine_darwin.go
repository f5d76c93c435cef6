package confine

import "context"

func (p Policy) command(argv []string) []string { return p.sandboxExec(argv) }

// available leaves it to the trial to find that sandbox-exec is missing, or that this process is in a sandbox already.
func available() error { return nil }

// tryMore has nothing to add to the profile.
func tryMore(context.Context) {}

// isConfined need not know, since the profile keeps a program from the socket and the mount.
func isConfined(int) (bool, error) { return false, nil }

// Gaps lists what a confined program can do on this system, and not on the newest.
func Gaps() []string { return nil }
