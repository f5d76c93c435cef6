package copymode

// Action is what a key asks of the mode's owner.
type Action int

// The actions.
const (
	Stay Action = iota
	Leave
	Copy
	AskForward // ask for text, and Search for it
	AskBackward
)

const maxCount = 99_999

// Key takes a key by its name, such as "j", "ctrl-u" or "pgup".
func (m *Mode) Key(name string) Action {
	if len(name) == 1 && name[0] <= '9' && (name[0] >= '1' || name == "0" && m.count > 0) {
		m.count = min(m.count*10+int(name[0]-'0'), maxCount)
		return Stay
	}
	count := max(m.count, 1)
	m.count = 0
	if m.jump(name, count) || m.step(name, count) {
		return Stay
	}
	switch name {
	case "v", "space", "ctrl-space":
		m.toggle(characters)
	case "V":
		m.toggle(lines)
	case "ctrl-v":
		m.toggle(block)
	case "o":
		m.swapEnds()
	case "/", "ctrl-s":
		return AskForward
	case "?", "ctrl-r":
		return AskBackward
	case "y", "enter", "alt-w":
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
	case "k", "up", "ctrl-p":
		m.moveDown(-count)
	case "j", "down", "ctrl-n":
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
	case "e", "E", "alt-f", "ctrl-right":
		motion = words{m, name == "E"}.end
	case "b", "B", "alt-b", "ctrl-left":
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
