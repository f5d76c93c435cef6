package copymode

import "cmp"

// Action is what a key asks of the mode's owner.
type Action int

// The actions.
const (
	Stay Action = iota
	Leave
	Copy
	AskForward // ask for text, and search for it
	AskBackward
)

const maxCount = 99_999

// emacsKeys are the vi keys that do the same. Those that mean nothing in vi work there too.
var emacsKeys = map[string]string{
	"ctrl-f": "l", "ctrl-b": "h", "ctrl-n": "j", "ctrl-p": "k", "ctrl-a": "0", "ctrl-e": "$", "alt-m": "^",
	"alt-f": "e", "alt-b": "b", "alt-{": "{", "alt-}": "}", "alt-<": "g", "alt->": "G", "alt-r": "M", "alt-R": "H",
	"ctrl-v": "pgdown", "alt-v": "pgup", "space": "pgdown", "alt-up": "ctrl-u", "alt-down": "ctrl-d",
	"ctrl-alt-f": "%", "ctrl-alt-b": "%", "ctrl-space": "v", "R": "ctrl-v", "alt-x": "o",
	"ctrl-s": "/", "ctrl-r": "?", "alt-w": "y", "ctrl-w": "y", "ctrl-g": "esc",
}

func (m *Mode) viKey(name string) string {
	switch name {
	case "ctrl-f", "ctrl-b", "ctrl-e", "ctrl-v", "space":
		if !m.Emacs {
			return name
		}
	}
	return cmp.Or(emacsKeys[name], name)
}

// WantsCharacter reports whether the next key is text to find, and no command.
func (m *Mode) WantsCharacter() bool { return m.finding != "" }

// Key takes a key by its name, such as "j", "ctrl-u" or "pgup".
func (m *Mode) Key(name string) Action {
	if !m.WantsCharacter() && len(name) == 1 && name[0] <= '9' && (name[0] >= '1' || name == "0" && m.count > 0) {
		m.count = min(m.count*10+int(name[0]-'0'), maxCount)
		return Stay
	}
	count := max(m.count, 1)
	m.count = 0
	if m.WantsCharacter() {
		m.findCharacter(name, count)
		return Stay
	}
	if name = m.viKey(name); m.jump(name, count) || m.step(name, count) {
		return Stay
	}
	switch name {
	case "f", "t", "F", "T":
		m.finding, m.count = name, count
	case "v", "space":
		m.toggle(characters)
	case "V":
		m.toggle(lines)
	case "ctrl-v":
		m.toggle(block)
	case "o":
		m.swapEnds()
	case "/":
		return AskForward
	case "?":
		return AskBackward
	case "y", "enter":
		return Copy
	case "esc":
		if !m.Selecting() {
			return Leave
		}
		m.Deselect()
	case "q", "ctrl-c":
		return Leave
	}
	return Stay
}

// jump makes the motions whose end is known at once.
func (m *Mode) jump(name string, count int) bool {
	half := max(m.size.Y/2, 1)
	switch name {
	case "k", "up":
		m.moveDown(-count)
	case "j", "down":
		m.moveDown(count)
	case "ctrl-y", "ctrl-up":
		m.Scroll(-count)
	case "ctrl-e", "ctrl-down":
		m.Scroll(count)
	case "ctrl-u":
		m.Scroll(-count * half)
	case "ctrl-d":
		m.Scroll(count * half)
	case "pgup", "ctrl-b":
		m.Scroll(-count * m.size.Y)
	case "pgdown", "ctrl-f":
		m.Scroll(count * m.size.Y)
	case "g":
		m.moveTo(place{})
	case "G":
		m.moveTo(place{line: m.lastLine()})
	case "H":
		m.moveTo(place{line: m.origin.line})
	case "M":
		m.moveTo(place{line: m.origin.line + m.size.Y/2})
	case "L":
		m.moveTo(place{line: m.origin.line + m.size.Y - 1})
	case "0", "home":
		m.moveTo(m.lineStart(m.cursor))
	case "^":
		m.moveTo(m.firstCharacter(m.cursor))
	case "$", "end":
		m.moveTo(m.lineEnd(m.cursor))
	case "%":
		m.moveTo(m.matchingBracket(m.cursor))
	case ";", ",":
		m.moveTo(m.find(m.lastFind.turned(name == ","), count, true))
	case "*", "#":
		m.searchWord(name == "#")
	default:
		return false
	}
	return true
}

// step makes the motions that are repeated to find their end.
func (m *Mode) step(name string, count int) bool {
	var motion func(place) place
	switch name {
	case "h", "left":
		motion = m.left
	case "l", "right":
		motion = m.right
	case "w", "W":
		motion = words{m, name == "W"}.next
	case "e", "E", "ctrl-right":
		motion = words{m, name == "E"}.end
	case "b", "B", "ctrl-left":
		motion = words{m, name == "B"}.previous
	case "{":
		motion = func(p place) place { return m.paragraph(p, -1) }
	case "}":
		motion = func(p place) place { return m.paragraph(p, 1) }
	case "n", "N":
		m.searchAgain(name == "N")
		return true
	default:
		return false
	}
	for range count {
		from := m.cursor
		if m.moveTo(motion(from)); m.cursor == from {
			break
		}
	}
	return true
}
