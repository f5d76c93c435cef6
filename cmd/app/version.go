package app

// version is set by the linker.
var version = "devel"

// Version names this build.
func Version() string { return version }

// Outdated is what to say when Home.Outdated is true.
const Outdated = "a newer rt is installed: `rt restart` moves to it, and ends no pane"
