package project

import "ragtime/cmd/home"

// Resolver returns Resolve for one question that has many paths. It remembers the folders that it has passed, so it
// misses a link that takes the place of one later. It is for one goroutine.
func Resolver(h home.Home) func(path string) string { return diskOf(h).resolve }
