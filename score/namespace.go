package score

// Namespace is a top-level entry of the tree, as a rule declares it.
type Namespace struct {
	Root string
	Rule string // the rule that declares it
	Doc  string // its part of the guide

	// Source makes the root itself a file, served by the source of this name.
	Source string

	Table     string
	DynKey    *DynKey
	TextField string // the field that plain text is stored in
	Dirs      []Dir  // a single one with no name makes the root itself the directory
	Files     []File // beside Dirs, so under each key if there is a DynKey
}

// DynKey gives a namespace one subdirectory for each name that a source lists.
type DynKey struct {
	Source string
	Field  string // the field of a record that holds the name
}

// Dir is a directory that shows the records that match a filter.
type Dir struct {
	Name     string
	Filter   Filter
	Writable bool
}

// File is a file that a named source serves.
type File struct {
	Name   string
	Source string
}
