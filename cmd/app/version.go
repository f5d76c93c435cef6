package app

// version is set by the linker.
var version = "devel"

// Version names this build.
func Version() string { return version }

// Outdated is what to say when Home.Outdated is true.
const Outdated = "a newer rt is installed: `rt restart` moves to it, and ends no pane"

// Unkept is what to say of a server of a release that had no keeper.
const Unkept = "the running server is from before rt restart, and its panes cannot outlive it. When they can end, use `rt stop` this once, and then `rt`"
