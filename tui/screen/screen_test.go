package screen

import (
	"fmt"
	"image"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"

	"ragtime/term"
)

// source is a pane with no process.
type source struct {
	sync.Mutex
	emulator term.Emulator
	reads    int
}

func newSource(cols, rows int) *source {
	e, _ := term.New(term.Options{Cols: cols, Rows: rows})
	return &source{emulator: e}
}

func (s *source) Read(read func(term.Emulator)) {
	s.Lock()
	defer s.Unlock()
	s.reads++
	read(s.emulator)
}

func (s *source) readCount() int {
	s.Lock()
	defer s.Unlock()
	return s.reads
}

// client is a Screen and the terminal at its far end, which reads only when asked to.
type client struct {
	*Screen
	t      *testing.T
	far    *os.File
	shown  term.Emulator
	taken  int
	failed chan error
}

func newClient(t *testing.T, scene Scene) *client {
	far, near, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	c := &client{t: t, far: far, failed: make(chan error, 1)}
	c.shown, _ = term.New(term.Options{Cols: scene.Size.X, Rows: scene.Size.Y})
	if c.Screen, err = New(near, colorprofile.TrueColor, func(err error) { c.failed <- err }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(); near.Close(); far.Close() })
	c.Show(scene)
	return c
}

func whole(s *source) Scene {
	cols, rows := s.emulator.Size()
	return Scene{Size: image.Pt(cols, rows), Panes: []Pane{{Source: s, Rect: image.Rect(0, 0, cols, rows), HasKeys: true}}}
}

func (c *client) print(s *source, text string) {
	s.Lock()
	_, _ = s.emulator.Write([]byte(text))
	s.Unlock()
	c.Damaged(s)
}

func (c *client) until(holds func() bool) {
	c.t.Helper()
	_ = c.far.SetReadDeadline(time.Now().Add(time.Minute))
	for buffer := make([]byte, 1<<16); !holds(); {
		n, err := c.far.Read(buffer)
		if err != nil {
			c.t.Fatalf("%v; the terminal shows:\n%s", err, term.Capture(c.shown, term.CaptureOptions{}))
		}
		c.taken += n
		_, _ = c.shown.Write(buffer[:n])
	}
}

func (c *client) see(text string) {
	c.t.Helper()
	c.until(func() bool { return strings.Contains(term.Capture(c.shown, term.CaptureOptions{}), text) })
}

func TestABusyPaneIsDrawnAtACappedRateAndItsLastStateIsShown(t *testing.T) {
	s := newSource(20, 3)
	c := newClient(t, whole(s))
	start := time.Now()
	for i := range 5000 {
		c.print(s, fmt.Sprintf("\r%d", i))
	}
	c.see("4999")
	if got, most := s.readCount(), int(time.Since(start)/frameTime)+3; got > most {
		t.Errorf("drawn %d times, want at most %d", got, most)
	}
}

func TestAnEchoSkipsTheCap(t *testing.T) {
	s := newSource(20, 3)
	c := newClient(t, whole(s))
	for range 50 {
		c.print(s, "\rbusy")
		c.ExpectEcho(s)
		before := s.readCount()
		if c.print(s, "k"); s.readCount() == before {
			t.Fatal("the echo waited for the next frame")
		}
	}
}

func TestAHiddenPaneIsNotDrawn(t *testing.T) {
	hidden := newSource(20, 3)
	c := newClient(t, whole(newSource(20, 3)))
	if c.print(hidden, "text"); hidden.readCount() != 0 {
		t.Error("it was read")
	}
}

func TestAFrozenTerminalDropsFramesAndThenCatchesUp(t *testing.T) {
	s := newSource(200, 50)
	c := newClient(t, whole(s))
	const frames = 500
	for i := range frames {
		c.ExpectEcho(s)
		c.print(s, "\x1b[H"+strings.Repeat(fmt.Sprintf("%c%c", 'a'+i%26, 'A'+i%25), 100*49))
	}
	c.print(s, "the end")
	c.Send("\a")
	c.see("the end")
	if c.taken > frames*200*50/10 {
		t.Errorf("%d bytes were kept for it", c.taken)
	}
}

func TestOutputUnderAPopupDoesNotShowThrough(t *testing.T) {
	s := newSource(9, 1)
	scene := whole(s)
	scene.Over = []Layer{Text(image.Rect(3, 0, 6, 1), "POP")}
	c := newClient(t, scene)
	c.print(s, "12日45678")
	c.see("12 POP678")
}

func TestAPaneTallerThanItsPlaceShowsTheCursorsRow(t *testing.T) {
	s := newSource(10, 10)
	c := newClient(t, Scene{Size: image.Pt(10, 2), Panes: []Pane{{Source: s, Rect: image.Rect(0, 0, 10, 2)}}})
	c.print(s, "\x1b[9Hprompt")
	c.see("\nprompt")
}

func TestMouseMotionIsReportedOnlyWhileThePaneWantsIt(t *testing.T) {
	s := newSource(10, 2)
	scene := whole(s)
	scene.Mouse = term.MouseDrag
	c := newClient(t, scene)
	c.print(s, "\x1b[?1003h")
	c.until(func() bool { return c.shown.Modes().Mouse == term.MouseMotion })
	c.print(s, "\x1b[?1003l")
	c.until(func() bool { return c.shown.Modes().Mouse == term.MouseDrag })
}

func TestAPanicWhileDrawingEndsOnlyTheClient(t *testing.T) {
	s := newSource(10, 2)
	c := newClient(t, whole(s))
	s.emulator = nil
	c.ExpectEcho(s)
	c.Damaged(s)
	if err := <-c.failed; !strings.Contains(err.Error(), "panic") {
		t.Errorf("got %v", err)
	}
}
