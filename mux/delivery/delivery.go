// Package delivery puts a session's mail in its agent's context, once and in order.
//
// One batch is out at a time. Its stages:
//
//	stage     entered when                                    arrives when                     waits again when
//	answered  a hook can carry text                           rt hook has printed it           it could not
//	woken     the agent is idle, and a hook waits to wake it  a prompt shows its header, or    that hook had gone
//	                                                          a hook has ended a new turn
//	pasted    the agent is idle, at an empty prompt           (Enter makes it entered)         the user submits something else,
//	entered   the prompt has shown the paste, and Enter is    as woken; with no hooks, when    or the prompt is empty again
//	          pressed                                         the screen moves on              and nothing came of it
//
// Any batch waits again when its agent ends. Mail that may have been seen says so when it is sent again.
//
// A Machine starts no goroutine, takes no lock and reads no clock: its caller tells it what it
// sees and when, and is told when to do so again.
package delivery

import (
	"io"
	"slices"
	"strings"
	"time"

	"ragtime/mux/harness"
)

const (
	// ReceiptPatience is how long an idle agent may sit on mail that it was handed.
	ReceiptPatience = 10 * time.Second
	// EnterRetry is when an Enter that had no effect is pressed again, up to MaxEnters in all.
	EnterRetry = 2 * time.Second
	MaxEnters  = 3

	// enterDelay separates a paste from its Enter, and the Enter from the user's
	// next key. A CLI takes keys that come together for part of the paste.
	enterDelay = 150 * time.Millisecond
	// hookPatience is how long a CLI whose hooks have not yet spoken is given to do so.
	hookPatience = 2 * time.Second
	// typingPause is how long the user must have left the keys alone, so that the screen shows all they typed.
	typingPause = time.Second
	// maxHold is the longest that the user's keys are kept back.
	maxHold = 3 * time.Second
	// maxLost is how often mail is handed to an agent that takes none of it.
	maxLost = 3
	// pasteLimit bounds the messages that are pasted together. A longer one goes alone.
	pasteLimit = 64 << 10
	// lineLimit is what a terminal's line editor takes.
	lineLimit = 4000
)

// EnterDelay is how long a CLI needs between other keys and the Enter that submits them.
func EnterDelay(cli *harness.Harness) time.Duration { return max(enterDelay, cli.EnterDelay) }

// Route says how mail reached an agent.
type Route string

// The routes.
const (
	AtTurnEnd  Route = "turn-end"
	AtToolCall Route = "tool-call"
	ByWaking   Route = "wake"
	ByPaste    Route = "paste"
)

type stage int

const (
	answered stage = iota
	woken
	pasted
	entered
)

// Batch is mail that has left and has no receipt yet.
type Batch struct {
	Text string

	stage stage
	route Route
	mail  []*Mail
	left  time.Time
	turns int // the agent's count when it was handed over
	// stopped is true once a hook has ended a turn since then.
	stopped bool
	// resting is since when the agent has been idle and could have taken it. It is zero while it is not.
	resting time.Time

	// Of a paste.
	releaseKeys func()
	holding     bool           // the user's keys are still kept back
	typedBefore time.Time      // the user's last key before it
	shown       time.Time      // when the prompt first showed it
	screen      harness.Screen // at the paste, and then at the last Enter
	moved       bool           // the screen has changed since the paste
	enters      int
	lastEnter   time.Time
}

// Keyboard is that of the agent's pane.
type Keyboard interface {
	io.Writer
	// HoldInput keeps the user's keys back until release is called.
	HoldInput() (release func())
	LastTyped() time.Time
	// InFront reports whether keys go to the agent, and not to the shell that started it.
	InFront() bool
}

// Agent is what is known of the agent at one moment.
type Agent struct {
	// Unready says why it can take no mail, such as a dialog. It is empty if it is idle or at work.
	Unready string
	// Idle is true if it waits for a prompt. Busy is true if its terminal says that it works.
	Idle, Busy bool
	Screen     harness.Screen
	Look       harness.Look
	// PromptDue is set while its first prompt is still to be drawn, and says how long to wait for that.
	PromptDue time.Time
	// Turns counts those that have begun. Hooked is true once a hook has come.
	Turns  int
	Hooked bool
	// BeingTyped is true while its input file types.
	BeingTyped bool
}

// Machine delivers to one agent, from its start to its end.
type Machine struct {
	Box      *Box
	CLI      *harness.Harness
	Keyboard Keyboard // nil if the agent has no prompt that can be reached
	// Human is the sender whose words are typed if they can be: a CLI tells its model that a wake is not from the user.
	Human string
	// Tools is what the agent has in place of the files, for Mail.Where.
	Tools string
	// Arrived is called with mail that the agent has. Take it out of the Box once its receipt is stored.
	Arrived func([]Mail, Route)

	out   *Batch
	waker chan *Batch
	lost  int // batches lost since the last prompt

	now, next time.Time // of the step under way
}

// Step follows the batch that is out, and sends what can go. It says why the
// rest cannot, and when to step again if nothing happens before, or never.
func (m *Machine) Step(now time.Time, a Agent) (held string, next time.Time) {
	m.now, m.next = now, time.Time{}
	if m.out != nil {
		held = m.follow(a)
	}
	switch {
	case m.Box.Waiting() == 0:
		held = ""
	case a.Unready != "":
		held = a.Unready
	case a.Idle && m.out == nil:
		held = m.send(a)
	}
	return held, m.next
}

// before reports whether a time is still to come, and if so asks for a step then.
func (m *Machine) before(t time.Time) bool {
	if !m.now.Before(t) {
		return false
	}
	if m.next.IsZero() || t.Before(m.next) {
		m.next = t
	}
	return true
}

// Pasting reports whether mail is in the prompt and has had no Enter.
func (m *Machine) Pasting() bool { return m.out != nil && m.out.stage == pasted }

func (m *Machine) depart(mail []*Mail, stage stage, route Route, turns int) *Batch {
	m.Box.noteHanded(mail)
	m.out = &Batch{Text: compose(mail), stage: stage, route: route, mail: mail, left: m.now, resting: m.now, turns: turns, releaseKeys: func() {}}
	return m.out
}

// finish ends the batch that is out. What has not arrived waits again.
func (m *Machine) finish(arrived []*Mail) {
	var receipts []Mail
	for _, mail := range arrived {
		if m.Box.arrive(mail.ID) {
			receipts = append(receipts, *mail)
		}
	}
	if len(receipts) > 0 {
		m.Arrived(receipts, m.out.route)
	}
	m.out.releaseKeys()
	m.out = nil
}

// Interrupt gives up on the batch that is out, which the agent may or may not have seen.
func (m *Machine) Interrupt() {
	if m.out != nil {
		for _, mail := range m.out.mail {
			mail.repeat = mail.repeat || m.out.stage != pasted
		}
		m.finish(nil)
	}
}

// Answer adds to a hook's answer the mail that it can carry. If it returns a batch, Printed must follow.
func (m *Machine) Answer(k harness.Hook, reply *harness.Reply) *Batch {
	if m.out != nil && k.Event == harness.Stop && k.Subagent == "" {
		m.out.stopped = true
	}
	atTool := k.Event == harness.PreToolUse || k.Event == harness.PostToolUse
	carries := (atTool || k.Event == harness.Stop) && k.TakesText && !k.MayLoseText
	if !carries || reply.Decision == harness.Deny || reply.Decision == harness.Ask || m.out != nil {
		return nil
	}
	add := func(text string) { reply.Text = strings.TrimSpace(reply.Text + "\n\n" + text) }
	// What cannot wait for a paste, or never gets one, is read from its file.
	unpasted := m.Box.urgent
	if m.Keyboard == nil && !atTool {
		unpasted = m.Box.waiting[:min(1, m.Box.Waiting())]
	}
	tooLong := func(mail *Mail) bool { return !mail.mentioned && mail.Where != nil && !mail.fits(m.CLI.TextLimit) }
	if i := slices.IndexFunc(unpasted, tooLong); i >= 0 && (atTool || m.Keyboard == nil) {
		unpasted[i].mentioned = true
		add("A message from " + unpasted[i].From + " is too long to show here. Read " + unpasted[i].Where(m.Tools) + ", then move it from inbox/ to read/.")
	}
	mail, route := m.Box.pick(m.CLI.TextLimit-len(reply.Text)-len("\n\n"), atTool), AtTurnEnd
	if len(mail) == 0 {
		return nil
	}
	if atTool {
		route = AtToolCall
	}
	add(m.depart(mail, answered, route, 0).Text)
	return m.out
}

// Printed says whether rt hook confirmed that it gave a batch to the CLI.
func (m *Machine) Printed(b *Batch, confirmed bool) {
	switch {
	case m.out != b:
	case !confirmed:
		m.Interrupt()
	case b.stage == answered:
		m.finish(b.mail)
	}
}

// Waker enlists a hook that the CLI keeps in the background, and that wakes the agent by ending with
// text. It is sent a batch, for which Printed must follow, or nil if a newer one takes its place.
func (m *Machine) Waker() <-chan *Batch {
	if m.waker != nil {
		m.waker <- nil
	}
	m.waker = make(chan *Batch, 1)
	return m.waker
}

// WakerGone says that such a hook no longer waits. What it was sent and did not take waits again.
func (m *Machine) WakerGone(waker <-chan *Batch) {
	if m.waker == waker {
		m.waker = nil
	} else if len(waker) > 0 && <-waker == m.out && m.out != nil {
		m.finish(nil)
	}
}

// Prompt takes a submitted prompt as the receipt for the mail that is in it.
func (m *Machine) Prompt(prompt string, refused bool) {
	if !refused {
		m.lost = 0
	}
	b := m.out
	if b == nil {
		return
	}
	shown := slices.DeleteFunc(slices.Clone(b.mail), func(mail *Mail) bool { return !strings.Contains(prompt, mail.header()) })
	switch {
	case len(shown) > 0 && refused:
		m.lost = maxLost
		m.finish(nil)
	case len(shown) > 0:
		m.finish(shown)
	case b.stage == pasted || b.stage == entered && m.Keyboard.LastTyped().After(b.lastEnter):
		m.finish(nil) // the user wrote something else in its place
	}
}

// send starts mail on its way to an idle agent, or says why it cannot.
func (m *Machine) send(a Agent) (held string) {
	if m.lost >= maxLost {
		return "the agent did not take it; submit any prompt to try again"
	}
	var mail []*Mail
	if m.waker != nil {
		mail = m.Box.pick(m.CLI.TextLimit, false)
	}
	if mail == nil || mail[0].From == m.Human {
		if held = m.paste(a); held == "" || mail == nil {
			return held
		}
		if m.Keyboard != nil && m.before(a.PromptDue) {
			return ""
		}
	}
	m.waker <- m.depart(mail, woken, ByWaking, a.Turns)
	m.waker = nil
	m.before(m.now.Add(ReceiptPatience))
	return ""
}

// whyNotType says why the agent's prompt is not the place that keys would go to.
func (m *Machine) whyNotType(a Agent) string {
	switch {
	case m.Keyboard == nil:
		return "it has no prompt that Ragtime can reach, and gets mail when its next turn ends"
	case !m.Keyboard.InFront():
		return "the agent is suspended or in the background"
	case !a.showsPrompt():
		return "its prompt is not on screen"
	}
	return ""
}

func (a Agent) showsPrompt() bool { return a.Look == harness.Empty || a.Look == harness.Draft }

// paste types mail into an empty prompt. It returns "" if it has, or soon will.
func (m *Machine) paste(a Agent) (held string) {
	if held := m.whyNotType(a); held != "" {
		return held
	}
	if a.Look != harness.Empty {
		return "there is a draft in its prompt"
	}
	limit := lineLimit
	if a.Screen.BracketedPaste {
		limit = max(pasteLimit, 2*len(m.Box.waiting[0].Text)+lineLimit)
	}
	mail := m.Box.pick(limit, false)
	if mail == nil {
		return "it is too long for a prompt that takes no pastes"
	}
	release := m.Keyboard.HoldInput()
	typed := m.Keyboard.LastTyped()
	if m.before(typed.Add(typingPause)) || a.BeingTyped && m.before(m.now.Add(enterDelay)) {
		release()
		return ""
	}
	b := m.depart(mail, pasted, ByPaste, a.Turns)
	b.releaseKeys, b.holding, b.typedBefore, b.screen = release, true, typed, a.Screen
	keys := Bracketed(m.CLI.Literal(b.Text))
	if !a.Screen.BracketedPaste {
		keys = strings.NewReplacer("\n", " ", "\t", " ").Replace(b.Text)
	}
	if _, err := io.WriteString(m.Keyboard, keys); err != nil {
		m.finish(nil)
		return err.Error()
	}
	m.before(m.now.Add(maxHold))
	return ""
}

// follow looks for a receipt other than a hook's, and gives up on a batch that is lost.
func (m *Machine) follow(a Agent) (held string) {
	b := m.out
	if !a.Idle {
		b.resting = time.Time{}
	} else if b.resting.IsZero() {
		b.resting = m.now
	}
	if b.route == ByPaste {
		if held, inPrompt := m.followPaste(a); inPrompt {
			return held
		}
	}
	// A CLI also looks busy as it starts a new conversation, and drops the prompt that came meanwhile.
	worked := a.Turns > b.turns && b.stage != pasted
	switch {
	case b.stage == answered || !a.Idle:
	case m.Keyboard != nil && !a.showsPrompt():
		return "its prompt is not on screen"
	case worked && (b.stopped || !a.Hooked || !m.CLI.Fires(harness.Stop)):
		m.finish(b.mail) // a CLI may fold mail that came during a turn into that turn, and fire no hook for it
	case m.before(b.resting.Add(ReceiptPatience)):
	case worked:
		m.lost++
		m.Interrupt()
	case !b.moved: // an agent that is only slow would get a second copy
		return "it has not yet taken the message"
	default:
		m.lost++
		m.finish(nil)
	}
	return ""
}

// followPaste presses Enter once the prompt shows the paste, and only while it does.
// It reports whether it has dealt with the batch for now.
func (m *Machine) followPaste(a Agent) (held string, dealt bool) {
	b, delay := m.out, EnterDelay(m.CLI)
	moved := !a.Screen.Same(b.screen)
	b.moved = b.moved || moved
	holdEnds, enterDue := b.left.Add(maxHold), b.lastEnter.Add(EnterRetry)
	if b.stage == entered {
		holdEnds = b.lastEnter.Add(delay)
	}
	if b.holding = b.holding && a.Unready == "" && m.before(holdEnds); !b.holding {
		b.releaseKeys()
	}
	if b.stage == entered && !a.Hooked && moved && (a.Look != harness.Draft || a.Busy) {
		// The screen's word is taken when no hook comes to give a better one.
		if m.CLI.HasHooks() {
			delay = hookPatience
		}
		if !m.before(b.lastEnter.Add(delay)) {
			m.finish(b.mail)
		}
		return "", true
	}
	if a.Look != harness.Draft || !a.Idle && m.CLI.HasHooks() {
		return "", false
	}
	if b.shown.IsZero() {
		b.shown = m.now
	}
	if m.before(b.shown.Add(delay)) || m.before(enterDue) {
		return "", true
	}
	untouched := b.holding || m.Keyboard.LastTyped().Equal(b.typedBefore)
	if !untouched || b.enters == MaxEnters || m.whyNotType(a) != "" {
		return "it is in the prompt, waiting for Enter", true
	}
	if _, err := io.WriteString(m.Keyboard, "\r"); err != nil {
		return err.Error(), true
	}
	b.stage, b.enters, b.lastEnter, b.screen, b.turns = entered, b.enters+1, m.now, a.Screen, a.Turns
	b.stopped, b.resting = false, m.now
	m.before(m.now.Add(delay))
	return "", true
}
