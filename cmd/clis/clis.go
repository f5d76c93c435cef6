// Package clis reads the descriptions of agent CLIs.
package clis

import "ragtime/mux/harness"

// Builtin returns the CLIs that need no teaching.
func Builtin() harness.Set { return harness.Builtin() }
