package score

import (
	"bytes"
	"fmt"
	"path"
	"strings"
)

// guide writes the page that explains the tree to whoever works in it.
func guide(namespaces []Namespace, docs []string) []byte {
	var out bytes.Buffer
	for _, doc := range docs {
		fmt.Fprintf(&out, "%s\n\n", strings.TrimSpace(doc))
	}
	out.WriteString("## The tree\n\n")
	for _, n := range namespaces {
		for _, line := range n.outline() {
			fmt.Fprintf(&out, "    %s\n", line)
		}
	}
	for _, n := range namespaces {
		if doc := strings.TrimSpace(n.Doc); doc != "" {
			fmt.Fprintf(&out, "\n## %s\n\n%s\n", n.Root, doc)
		}
	}
	return out.Bytes()
}

// outline returns the namespace's paths, in the shell's brace notation.
func (n *Namespace) outline() []string {
	if n.Source != "" {
		return []string{n.Root}
	}
	base := n.Root
	if n.DynKey != nil {
		base += "/<name>"
	}
	var writable, readOnly, files, lines []string
	for _, d := range n.Dirs {
		if d.Writable {
			writable = append(writable, d.Name)
		} else {
			readOnly = append(readOnly, d.Name)
		}
	}
	for _, f := range n.Files {
		files = append(files, f.Name)
	}
	add := func(names []string, leaf, note string) {
		list := strings.Join(names, ",")
		if len(names) > 1 {
			list = "{" + list + "}"
		}
		if len(names) > 0 {
			lines = append(lines, path.Join(base, list, leaf)+note)
		}
	}
	add(writable, "<id>"+extension, "")
	add(readOnly, "<id>"+extension, "  (not writable)")
	add(files, "", "")
	return lines
}
