package outer

import (
	"slices"
	"strings"
)

// Bell rings the terminal's bell.
const Bell = "\a"

// Notification returns a desktop notification for the terminal with this environment. The text must be free of
// control characters. Only one form is sent, because some terminals know both and would show two.
func Notification(env []string, text string) string {
	if slices.ContainsFunc(env, takesOSC777) {
		return "\x1b]777;notify;Ragtime;" + strings.ReplaceAll(text, ";", ",") + "\x1b\\"
	}
	// The name in front also keeps text such as "4;1" from being read as one of OSC 9's subcommands.
	return "\x1b]9;Ragtime: " + text + "\x1b\\"
}

func takesOSC777(variable string) bool {
	return slices.ContainsFunc([]string{"TERM=foot", "TERM=rxvt-unicode", "VTE_VERSION=", "KONSOLE_VERSION=", "WT_SESSION="},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
