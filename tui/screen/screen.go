// Package screen keeps one terminal showing a scene. It has no goroutine: whoever reports damage draws it,
// unless the pane was drawn a moment ago or the terminal has not yet taken the last frame.
package screen

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/charmbracelet/colorprofile"

	"ragtime/term"
	"ragtime/term/paint"
	"ragtime/term/rescue"
)

const (
	// frameTime is the least time between two drawings of a busy pane.
	frameTime = time.Second / 60
	// echoFrames is how many drawings after a key skip that wait. Programs often answer in several writes.
	echoFrames = 3
	// maxUnsent bounds the sequences kept for a terminal that is not reading.
	maxUnsent = 4 << 20
)

// Screen is one client's terminal. Its methods may be called from any goroutine, and never wait for the terminal.
type Screen struct {
	mu      sync.Mutex
	out     *output
	painter *paint.Painter
	frame   *paint.Frame
	panes   []livePane
	over    []Layer
	unsent  []byte // sequences that go out before the next frame
	buffer  []byte

	baseMouse, mouse term.MouseMode

	echo    Source // the pane last typed into
	echoes  int    // how many more of its drawings skip the wait
	timer   *time.Timer
	waiting bool // the timer is running
	behind  bool // the terminal has not taken all of the last frame
	closed  bool

	fail func(error)
}

// New returns a blank screen on a non-blocking terminal. It calls fail, which must not block, if it cannot go on.
func New(terminal *os.File, profile colorprofile.Profile, fail func(error)) (*Screen, error) {
	out, err := newOutput(terminal)
	if err != nil {
		return nil, err
	}
	s := &Screen{out: out, painter: paint.NewPainter(profile), frame: paint.NewFrame(1, 1), fail: fail}
	s.timer = rescue.After(frameTime, "drawing", s.waited)
	s.timer.Stop()
	return s, nil
}

// UseASCII is for a terminal that does not read UTF-8. It comes before the first Show.
func (s *Screen) UseASCII() { s.painter.UseASCII() }

// Show replaces the scene and draws it.
func (s *Screen) Show(scene Scene) {
	s.mu.Lock()
	defer s.unlock()
	if s.frame.Bounds().Size() != scene.Size {
		s.frame = paint.NewFrame(scene.Size.X, scene.Size.Y)
	}
	s.frame.Fill(s.frame.Bounds(), term.Cell{})
	for _, layer := range scene.Under {
		layer.draw(s.frame)
	}
	s.frame.Cursor = scene.Cursor
	s.over, s.baseMouse = scene.Over, scene.Mouse
	s.panes = make([]livePane, len(scene.Panes))
	for i, pane := range scene.Panes {
		s.panes[i] = *newLivePane(pane)
	}
	for _, layer := range scene.Over {
		if layer.Live != nil { // so that its damage is noticed; flush draws it
			s.panes = append(s.panes, livePane{Pane: Pane{Source: layer.Live}})
		}
	}
	s.drawDamaged()
}

// Damaged reports that a source has changed.
func (s *Screen) Damaged(source Source) {
	s.mu.Lock()
	defer s.unlock()
	pane := s.find(source)
	if pane == nil {
		return
	}
	pane.damaged = true
	isEcho := source == s.echo && s.echoes > 0
	if s.behind || s.waiting && !isEcho {
		return
	}
	now := time.Now()
	if isEcho {
		s.echoes--
	} else if wait := frameTime - now.Sub(pane.drawnAt); wait > 0 {
		s.waiting = true
		s.timer.Reset(wait)
		return
	}
	pane.drawnAt = now
	pane.draw(s.frame)
	s.flush()
}

// ExpectEcho says that a key is about to go to source, so that its answer is drawn at once.
func (s *Screen) ExpectEcho(source Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.echo, s.echoes = source, echoFrames
}

// Send writes a sequence that draws nothing, such as a bell or a query, between two frames.
func (s *Screen) Send(sequence string) {
	s.mu.Lock()
	defer s.unlock()
	if len(s.unsent) < maxUnsent {
		s.unsent = append(s.unsent, sequence...)
	}
	s.drawDamaged()
}

// Invalidate forgets what the terminal shows and reports, so that the next scene is painted whole.
func (s *Screen) Invalidate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.painter.Invalidate()
	s.mouse = unknownMouse
}

// Close stops drawing, and gives up on a frame that the terminal has not taken.
func (s *Screen) Close() {
	s.mu.Lock()
	s.closed, s.panes = true, nil
	s.timer.Stop()
	if rest := s.painter.Finish(nil); len(rest) > 0 && !s.behind {
		s.out.tryWrite(rest)
	}
	s.mu.Unlock()
	s.out.abandon()
}

// unlock is deferred by whatever draws. Drawing borrows a pane's goroutine, which a panic here must not end.
func (s *Screen) unlock() {
	if cause := recover(); cause != nil {
		s.closed, s.panes = true, nil
		s.fail(fmt.Errorf("panic while drawing: %v\n%s", cause, debug.Stack()))
	}
	s.mu.Unlock()
}

func (s *Screen) find(source Source) *livePane {
	for i := range s.panes {
		if s.panes[i].Source == source {
			return &s.panes[i]
		}
	}
	return nil
}

func (s *Screen) waited() {
	s.mu.Lock()
	defer s.unlock()
	s.waiting = false
	s.drawDamaged()
}

func (s *Screen) caughtUp(err error) {
	s.mu.Lock()
	defer s.unlock()
	if err != nil {
		s.fail(err)
		return
	}
	s.behind = false
	s.drawDamaged()
}

func (s *Screen) drawDamaged() {
	if s.behind || s.closed {
		return
	}
	now := time.Now()
	for i := range s.panes {
		if pane := &s.panes[i]; pane.damaged {
			pane.drawnAt = now
			pane.draw(s.frame)
		}
	}
	s.flush()
}

// flush finishes the frame and writes how it differs from the last.
func (s *Screen) flush() {
	for _, layer := range s.over {
		layer.draw(s.frame)
	}
	s.buffer = append(s.buffer[:0], s.unsent...)
	s.unsent = nil
	s.buffer = s.painter.Paint(s.appendMouseMode(s.buffer), s.frame)
	if len(s.buffer) == 0 {
		return
	}
	if rest := s.out.tryWrite(s.buffer); len(rest) > 0 {
		s.behind = true
		s.out.finish(rest, s.caughtUp)
	}
}
