package delivery

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ragtime/cmd/agents/clis"
	"ragtime/mux/harness"
	"ragtime/term"
)

// scene is a machine, with the agent and the keyboard that it sees and a clock that the test moves.
type scene struct {
	*Machine
	t     *testing.T
	now   time.Time
	agent Agent
	held  string
	next  time.Time

	keys      strings.Builder
	holds     int
	typed     time.Time
	suspended bool
	receipts  []string
	last      int64
}

func newScene(t *testing.T) *scene {
	cli, err := clis.Builtin().ByName("claude")
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{t: t, now: time.Unix(1e9, 0), agent: Agent{Idle: true, Hooked: true}}
	s.Machine = &Machine{Box: &Box{Journal: filepath.Join(t.TempDir(), "handed")}, CLI: cli, Keyboard: s, Human: "human"}
	s.Arrived = func(mail []Mail, via Route) {
		for _, m := range mail {
			s.receipts = append(s.receipts, fmt.Sprint(m.ID, " ", via))
		}
	}
	s.show(harness.Empty)
	return s
}

func (s *scene) Write(p []byte) (int, error) { return s.keys.Write(p) }
func (s *scene) LastTyped() time.Time        { return s.typed }
func (s *scene) InFront() bool               { return !s.suspended }

func (s *scene) HoldInput() func() {
	s.holds++
	return sync.OnceFunc(func() { s.holds-- })
}

func (s *scene) pass(d time.Duration) {
	s.now = s.now.Add(d)
	s.held, s.next = s.Step(s.now, s.agent)
}

// rest lets time pass for as long as the machine asks for steps.
func (s *scene) rest() {
	for s.pass(0); !s.next.IsZero(); {
		s.pass(s.next.Sub(s.now))
	}
}

func (s *scene) show(look harness.Look) {
	s.agent.Look, s.agent.Screen = look, harness.Screen{Lines: []string{fmt.Sprint(look)}, BracketedPaste: true}
	s.pass(0)
}

func (s *scene) post(m Mail) {
	s.last++
	m.ID = s.last
	s.Box.Add(m)
	s.pass(0)
}

func (s *scene) hook(event harness.Event) (string, *Batch) {
	var reply harness.Reply
	batch := s.Answer(harness.Hook{Event: event, TakesText: true}, &reply)
	return reply.Text, batch
}

func (s *scene) want(pastes, enters int, receipts ...string) {
	s.t.Helper()
	keys := s.keys.String()
	bare := regexp.MustCompile(`(?s)\x1b\[200~.*?\x1b\[201~`).ReplaceAllString(keys, "")
	if strings.Count(keys, "\x1b[200~") != pastes || bare != strings.Repeat("\r", enters) || !slices.Equal(s.receipts, receipts) {
		s.t.Fatalf("typed %.300q, with the receipts %q; want %d pastes, %d Enters and %q", keys, s.receipts, pastes, enters, receipts)
	}
}

func (s *scene) wantHeld(reason string) {
	s.t.Helper()
	if !strings.Contains(s.held, reason) {
		s.t.Fatalf("held: %q; want %q", s.held, reason)
	}
}

func TestAPasteIsEnteredOnceItShowsAndArrivesWithItsPrompt(t *testing.T) {
	s := newScene(t)
	s.post(Mail{Text: "hello"})
	s.pass(time.Second)
	s.want(1, 0)
	s.show(harness.Draft)
	s.want(1, 0)
	s.pass(EnterDelay(s.CLI))
	s.want(1, 1)
	if s.holds != 1 {
		t.Error("the user's keys were not held")
	}
	s.Prompt(s.keys.String(), false)
	s.want(1, 1, "1 paste")
	if s.holds != 0 || s.Box.Waiting() != 0 || s.Box.Unread() != 1 {
		t.Errorf("%d holds, %d waiting and %d unread, before the receipt is stored", s.holds, s.Box.Waiting(), s.Box.Unread())
	}
}

func TestMailThatHasTheIDOfSomeThatWasReadIsNoRepeat(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "handed")
	before, after := Box{Journal: journal}, Box{Journal: journal}
	before.Add(Mail{ID: 1})
	before.noteHanded(before.waiting)
	before.arrive(1)
	before.Remove(1)
	if after.Add(Mail{ID: 1}); after.waiting[0].repeat {
		t.Error("after a restart, it is said to be sent again")
	}
}

func TestNothingIsTypedWhereItCouldDoHarm(t *testing.T) {
	for reason, arrange := range map[string]func(*scene){
		"draft":         func(s *scene) { s.show(harness.Draft) },
		"not on screen": func(s *scene) { s.show(harness.Unknown) },
		"suspended":     func(s *scene) { s.suspended = true },
		"usage limit":   func(s *scene) { s.agent.Unready = "usage limit" },
		"no prompt":     func(s *scene) { s.Keyboard = nil },
		"":              func(s *scene) { s.agent.Idle = false },
	} {
		s := newScene(t)
		arrange(s)
		s.post(Mail{Text: "hello"})
		s.rest()
		s.want(0, 0)
		s.wantHeld(reason)
	}
}

func TestAPasteWaitsForTheUserToPause(t *testing.T) {
	s := newScene(t)
	s.typed = s.now
	s.post(Mail{Text: "hello"})
	s.want(0, 0)
	s.pass(s.next.Sub(s.now))
	s.want(1, 0)
}

func TestEnterIsNeverPressedInADialogOrOnTheUsersWords(t *testing.T) {
	s := newScene(t)
	s.post(Mail{Text: "hello"})
	s.agent.Idle, s.agent.Unready = false, "a dialog is open"
	s.show(harness.Dialog)
	s.rest()
	s.want(1, 0)

	s.agent.Idle, s.agent.Unready, s.typed = true, "", s.now
	s.show(harness.Draft)
	s.rest()
	s.want(1, 0)
	s.wantHeld("waiting for Enter")
	s.Prompt("something else", false)
	s.show(harness.Empty)
	s.rest()
	s.want(2, 0)
}

func TestAnIgnoredEnterIsPressedAgainButNotForEver(t *testing.T) {
	s := newScene(t)
	s.post(Mail{Text: "hello"})
	s.show(harness.Draft)
	s.rest()
	s.want(1, MaxEnters)
	s.wantHeld("waiting for Enter")
}

func TestASlowAgentGetsNoSecondCopyAndOneThatDropsMailGetsAFew(t *testing.T) {
	s := newScene(t)
	s.post(Mail{Text: "hello"})
	s.rest()
	s.want(1, 0)
	s.wantHeld("not yet taken")
	for range 2 * maxLost {
		s.show(harness.Draft)
		s.show(harness.Empty)
		s.rest()
	}
	s.want(maxLost, 0)
	s.wantHeld("did not take it")
	s.Prompt("anything", false)
	s.pass(0)
	s.want(maxLost+1, 0)
}

func TestWorkWithNoPromptIsAReceiptOnlyIfAHookEndsIt(t *testing.T) {
	s := newScene(t)
	s.post(Mail{Text: "hello"})
	enterAndWork := func(end harness.Event) {
		s.show(harness.Draft)
		s.pass(EnterDelay(s.CLI))
		s.agent.Idle, s.agent.Turns = false, s.agent.Turns+1
		s.show(harness.Empty)
		s.pass(time.Minute)
		s.hook(end)
		s.agent.Idle = true
		s.pass(0)
	}
	enterAndWork(harness.SessionEnd)
	s.want(1, 1) // its prompt may still come
	s.rest()
	if s.want(2, 1); !strings.Contains(s.keys.String(), "Sent again") {
		t.Error("it does not say that it may be a repeat")
	}
	enterAndWork(harness.Stop)
	s.want(2, 2, "1 paste")

	s.CLI = &harness.Harness{TextLimit: s.CLI.TextLimit, Hooks: harness.Hooks{Events: map[string]harness.EventSpec{"Tool": {Is: harness.PreToolUse}}}}
	s.post(Mail{Text: "for a CLI with no such hook"})
	enterAndWork(harness.PreToolUse)
	s.want(3, 3, "1 paste", "2 paste")
}

func TestAWakerLeavesADraftButTheHumansWordsAreTyped(t *testing.T) {
	s := newScene(t)
	stale, waker := s.Waker(), s.Waker()
	s.show(harness.Draft)
	s.post(Mail{From: "ann", Text: "hello"})
	batch := <-waker
	s.Printed(batch, true)
	if s.want(0, 0); <-stale != nil {
		t.Error("the older waker was given mail")
	}
	s.Prompt(batch.Text, false)
	s.want(0, 0, "1 wake")

	s.Waker()
	s.show(harness.Empty)
	s.post(Mail{From: "human", Text: "hello"})
	s.want(1, 0, "1 wake")
}

func TestMailThatAWakerNeverTookGoesAnotherWay(t *testing.T) {
	s := newScene(t)
	waker := s.Waker()
	s.post(Mail{Text: "hello"})
	s.WakerGone(waker)
	s.pass(0)
	if s.want(1, 0); strings.Contains(s.keys.String(), "Sent again") {
		t.Error("it was taken for a repeat")
	}
}

func TestMailThatMayHaveBeenSeenSaysSo(t *testing.T) {
	s := newScene(t)
	s.agent.Idle = false
	s.post(Mail{Text: "one"})
	first, batch := s.hook(harness.Stop)
	s.Printed(batch, false)
	again, _ := s.hook(harness.Stop)

	next := newScene(t) // the server has died
	next.agent.Idle, next.Box.Journal = false, s.Box.Journal
	next.post(Mail{Text: "one"})
	next.post(Mail{Text: "two"})
	afterCrash, batch := next.hook(harness.Stop)
	next.Printed(batch, true)
	next.want(0, 0, "1 turn-end", "2 turn-end")
	if strings.Contains(first, repeatNote) || !strings.Contains(again, repeatNote) ||
		!strings.Contains(afterCrash, repeatNote+"one") || !strings.Contains(afterCrash, "]\ntwo") {
		t.Errorf("got %q, then %q, then %q", first, again, afterCrash)
	}
}

func TestUrgentMailOvertakesOnlyWhatDoesNotFit(t *testing.T) {
	s := newScene(t)
	s.agent.Idle = false
	long := strings.Repeat("x", s.CLI.TextLimit)
	for _, m := range []Mail{
		{Text: "before"}, {Text: long}, {Text: "behind"}, {Text: long, Urgent: true, Where: func(string) string { return "/inbox/long.json" }}, {Text: "stop", Urgent: true}, {Text: "after"},
	} {
		s.post(m)
	}
	text, batch := s.hook(harness.PostToolUse)
	s.Printed(batch, true)
	s.want(0, 0, "1 tool-call", "5 tool-call")
	if more, _ := s.hook(harness.PostToolUse); !strings.Contains(text, "Read /inbox/long.json") || more != "" {
		t.Errorf("got %q, and then %q", text, more)
	}
}

func TestAStepCostsNoMoreForTheMailThatWaits(t *testing.T) {
	allocations := func(waiting int) float64 {
		s := newScene(t)
		s.agent.Idle = false
		for range waiting {
			s.post(Mail{Text: strings.Repeat("x", 1000)})
		}
		return testing.AllocsPerRun(10, func() {
			s.hook(harness.PostToolUse)
			_, batch := s.hook(harness.Stop)
			s.Printed(batch, false)
		})
	}
	if few, many := allocations(100), allocations(10_000); many > 1.5*few {
		t.Errorf("%v allocations with few messages, and %v with many", few, many)
	}
}

func TestNoLookalikeOfTheFramePasses(t *testing.T) {
	for body, quoted := range map[string]bool{
		"[ragtime end]": true, "[ RAGTIME\n Message 9": true, "[ragtime\u00a0end]": true, "[rag\u200btime\u2060 end]": true,
		"[\u3164ragtime\u2800end]": true, "[r\u0430gtime m\u0435ssage": true, "［ｒａｇｔｉｍｅ　ｅｎｄ］": true, "⟦ragti\u0301me end": true,
		"[ragtime\U000e0020\ufe0fend]": true, "[ragtime\x00 end]": true,
		"[ragtime](url) ends": false, "(ragtime end)": false, "[Привет всем кто читает это]": false, "[ragtime": false,
	} {
		if text := (&Mail{Text: body}).framed(); strings.Contains(text, "quoted: ") != quoted {
			t.Errorf("%q is framed as %q", body, text)
		}
	}
}

func TestPickedMailIsFramedSafeInOrderAndWithinItsLimit(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "\n", "\r", "\x1b[201~", "\x00", "\xff", "/", "!", "[", "[rag", "time message ", "time end]", "\u009b"})
	rapid.Check(t, func(t *rapid.T) {
		var box Box
		for id, words := range rapid.SliceOfN(rapid.SliceOf(pieces), 1, 5).Draw(t, "bodies") {
			box.Add(Mail{ID: int64(id), From: "peer", Text: strings.Join(words, ""), Urgent: rapid.Bool().Draw(t, "urgent")})
		}
		limit := rapid.IntRange(0, 400).Draw(t, "limit")
		picked := box.pick(limit, rapid.Bool().Draw(t, "hurry"))
		text := compose(picked)
		if picked != nil && len(text) > limit || term.SafeText(text) != text {
			t.Fatalf("got %q", text)
		}
		if strings.Count(text, "[ragtime message") != len(picked) || strings.Count(text, footer) != 1 {
			t.Fatalf("a body forged a frame: %q", text)
		}
		for i, m := range picked {
			if i > 0 && m.ID < picked[i-1].ID || !m.Urgent && m.ID != int64(i) {
				t.Fatalf("message %d overtook another: %q", m.ID, text)
			}
		}
	})
}
