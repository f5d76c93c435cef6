// Package rules runs the Starlark rules that give the tree its meaning.
//
// Rule files come from three tiers: the binary, the home, and each project in use. Whenever one
// changes, the Engine resolves them all into a new, immutable set and declares that to the Score,
// which calls it for each event. Handling an event takes no lock and touches no file.
package rules
