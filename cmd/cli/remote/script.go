package remote

import (
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"
)

// mark ends what the far side's start-up files print. The rest of its line says how things stand there.
const mark = "\x1eragtime "

// farScript runs rt with the variables of an interactive login shell, since only that has the PATH on which
// the user finds rt and their agents. That shell ends by itself, and so gives the terminal back.
// In any locale but C, the sed of macOS gives up at a byte that is no character.
const farScript = `
say() { printf '\036ragtime %s\n' "$*"; }
shown='echo; echo RAGTIME-BEGIN; export -p; echo RAGTIME-END'
eval "$("${SHELL:-/bin/sh}" -lic "/bin/sh -c '$shown'; exit" </dev/null 2>/dev/null | LC_ALL=C sed -n '/^RAGTIME-END$/q; /^RAGTIME-BEGIN$/,$p' | LC_ALL=C sed 1d)"
rt=$(PATH=$PATH:$HOME/.local/bin; command -v rt) || { say missing; exit 127; }
version=$("$rt" version </dev/null 2>&1)
case $version in "rt "*" (go"*")") ;; *) say other "$rt"; exit 127 ;; esac
case $("$rt" --help </dev/null 2>&1) in *--host*) ;; *) say old "$version"; exit 127 ;; esac
cd 2>/dev/null
case $dir in "~") dir=. ;; "~/"*) dir=./${dir#??} ;; /*) ;; *) dir=./$dir ;; esac
cd "$dir" 2>/dev/null || { say nodir; exit 1; }
say ready "$version"
exec "$rt" "$@"
`

// farCommand is the line that ssh gives to the user's shell there. Shells differ in how they quote, so all but
// letters and digits travels as octal escapes, which only /bin/sh reads.
func farCommand(dir string, args []string) string {
	script := "dir=" + shellquote.Join(dir) + "\n" + shellquote.Join(append([]string{"set", "--"}, args...)...) + farScript
	var escaped strings.Builder
	for _, b := range []byte(script) {
		if b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || b == ' ' {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
	}
	return `exec /bin/sh -c 'eval "$(printf "` + escaped.String() + `")"'`
}
