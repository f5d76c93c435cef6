package terminal

import (
	"fmt"
	"testing"
)

// These take cells from 1, as terminals report them.
func press(x, y int) string   { return fmt.Sprintf("\x1b[<0;%d;%dM", x, y) }
func drag(x, y int) string    { return fmt.Sprintf("\x1b[<32;%d;%dM", x, y) }
func release(x, y int) string { return fmt.Sprintf("\x1b[<0;%d;%dm", x, y) }
func click(x, y int) string   { return press(x, y) + release(x, y) }

const wheelUp, wheelDown = "\x1b[<64;5;5M", "\x1b[<65;5;5M"

func TestTheMouseFocusesResizesAndChoosesWindows(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 81, 24)
	b.wait(`^\$`)
	b.send(prefix, "%", click(5, 5), "echo left\r")
	b.wait(`^left {36}│`)
	b.send(press(41, 9), drag(35, 9), drag(21, 10), release(21, 10))
	b.wait(`^left {16}│`)
	b.send(prefix, "c")
	b.waitGone("left")
	b.send(click(3, 24))
	b.wait(`^left`)
}

func TestAPaneThatAskedGetsTheMouseInItsOwnCells(t *testing.T) {
	r := newUser(t, "sidebar_width: 20\n")
	received := recorder(r, "mouse", "\x1b[?1002h\x1b[?1006h")
	b := attach(r, 80, 24)
	b.wait(`is ready`)
	b.send(press(25, 5), drag(3, 6), release(3, 6), "\x1b[<64;22;2M")
	await(t, received, press(4, 4)+drag(1, 5)+release(1, 5)+"\x1b[<64;1;1M")
}

func TestTheWheelSendsArrowsToAFullScreenProgram(t *testing.T) {
	r := newUser(t, noSidebar)
	received := recorder(r, "pager", "\x1b[?1049h")
	b := attach(r, 80, 24)
	b.wait(`is ready`)
	b.send(wheelDown)
	await(t, received, "\x1b[B\x1b[B\x1b[B")
}

func TestTheWheelScrollsBackAndComesBackToLife(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 24)
	b.wait(`^\$`)
	b.send("seq 100\r")
	b.wait(`^100\n\$`)
	b.send(wheelUp, wheelUp)
	b.wait(`copy 6/`)
	b.send(wheelDown, wheelDown, "echo alive\r")
	b.wait(`^alive`)
	b.send(wheelUp, "echo typed\r")
	b.wait(`^typed`)
}

func TestADragThatIsHeldAboveThePaneKeepsScrolling(t *testing.T) {
	r := newUser(t, noSidebar)
	b := attach(r, 80, 12)
	b.wait(`^\$`)
	b.send("seq 16\r")
	b.wait(`^16\n\$`)
	b.send(press(5, 3), drag(1, 1))
	b.wait(`copy 8/8`)
	b.send(release(1, 1))
	await(t, b.clipboard, "$ seq 16\n1\n2\n3\n4\n5\n6\n7\n8\n9")
}

func TestDraggingAndClickingCopy(t *testing.T) {
	r := newUser(t, noSidebar)
	recorder(r, "text", "see 日本/a.go:12 now\r\nsecond\r\n")
	b := attach(r, 80, 24)
	b.wait(`is ready`)
	b.send(press(6, 2), drag(9, 2), drag(3, 3), release(3, 3))
	await(t, b.clipboard, "日本/a.go:12 now\nsec")
	b.send(click(10, 2), click(10, 2))
	await(t, b.clipboard, "日本/a.go:12")
	b.send(click(2, 2), click(2, 2), click(2, 2))
	await(t, b.clipboard, "see 日本/a.go:12 now")
}
