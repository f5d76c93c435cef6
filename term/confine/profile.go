package confine

import (
	"fmt"
	"slices"
	"strings"
)

// sandboxExec returns the command line that runs argv under the policy on macOS. In a profile the last rule
// that matches decides. Paths go in as parameters, so that none can be read as a rule.
func (p Policy) sandboxExec(argv []string) []string {
	command := []string{"/usr/bin/sandbox-exec"}
	rules := []string{
		"(version 1)", "(allow default)", "(deny network-outbound (remote unix-socket))",
		"(deny appleevent-send)", "(deny lsopen)", // either has another program act for it
	}
	add := func(path string, formats ...string) {
		name := fmt.Sprint("P", len(command)/2)
		command = append(command, "-D", name+"="+path)
		for _, format := range formats {
			rules = append(rules, fmt.Sprintf(format, `(subpath (param "`+name+`"))`))
		}
	}
	const connect = " network-outbound (remote unix-socket %s))"
	for _, path := range p.Sockets {
		add(path, "(allow"+connect)
	}
	for _, e := range p.entries() {
		add(e.path, [][]string{
			None:  {"(deny file-read-data %s)", "(deny file-write* %s)", "(deny" + connect},
			Read:  {"(allow file-read-data %s)", "(deny file-write* %s)"},
			Write: {"(allow file-read-data %s)", "(allow file-write* %s)"},
		}[e.access]...)
	}
	// A terminal's name is known only once it is open.
	rules = append(rules, `(allow file-write* (regex #"^/dev/ttys[0-9]+$"))`)
	return slices.Concat(command, []string{"-p", strings.Join(rules, "\n")}, argv)
}
