// Package verbs holds the commands, a file for each.
package verbs

import "ragtime/cmd/command"

var declared command.Table

// declare adds a command to the table; see command.New for its arguments.
func declare[A any](spec command.Spec, run func(*command.Call, A) error) {
	declared = append(declared, command.New(spec, run))
}

// Table returns every command.
func Table() command.Table { return declared.With() }
