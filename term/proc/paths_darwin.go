package proc

// Paths returns what a process is using, as far as is known here: its current directory.
func Paths(pid int) []string { return []string{Dir(pid)} }
