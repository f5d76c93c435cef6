package app

// version is set by the linker.
var version = "devel"

// Version names this build.
func Version() string { return version }
