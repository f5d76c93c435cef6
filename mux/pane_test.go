package mux

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"ragtime/mux/layout"
	"ragtime/term"
)

func TestAPaneGetsTheCallersEnvironmentWithoutTheOuterTerminals(t *testing.T) {
	f := newFixture(t)
	f.options.BinDir = "/rt/bin"
	f.OnLaunch(func(l *Launch) error {
		l.Argv, l.Env["HOOKED"] = []string{"env"}, l.Name
		return nil
	})
	p := f.run(Spec{
		Name: "n", Argv: []string{"replaced"}, ExtraEnv: []string{"B=asked=for"},
		Env: []string{"PATH=/usr/bin:/rt/bin:/bin", "A=1", "B=2", "TMUX=x", "RAGTIME_HOME=/h", "RAGTIME_SHELL_ID=outer", "TERM=screen",
			"SHELL=/s", "PWD=/", "KITTY_PID=1", "KITTY_CONFIG_DIRECTORY=/k", "XTERM_VERSION=x", "TERMINFO=/t", "SSH_AUTH_SOCK=/gone"},
	})
	equal(t, "environment", strings.ReplaceAll(p.Capture(term.CaptureOptions{Join: true}), "\n", " "),
		"A=1 B=asked=for COLORTERM=truecolor HOOKED=n KITTY_CONFIG_DIRECTORY=/k PATH=/rt/bin:/usr/bin:/bin PS1=$ PWD="+f.dir+
			" RAGTIME_SESSION=n RAGTIME_SHELL_ID="+p.ID()+" SHELL=/s TERM=xterm-256color TERM_PROGRAM=ragtime ")
}

func TestOnlyAFailedOrHeldPaneStays(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		spec   Spec
		screen string
		closed bool
	}{
		{Spec{Argv: script("echo fine")}, "fine\n", true},
		{Spec{Argv: script("echo fine"), Hold: true}, "fine\n[exited with status 0]\n", false},
		{Spec{Argv: script("printf oops; exit 3")}, "oops\n[exited with status 3]\n", false},
		{Spec{Argv: script(`printf 'a\nb\033[H\033]0;half'; kill -9 $$`)}, "a\nb\n[killed by SIGKILL]\n", false},
	} {
		p := f.run(c.spec)
		equal(t, "screen", p.Capture(term.CaptureOptions{}), c.screen)
		equal(t, "closed", p.Info().Closed, c.closed)
		equal(t, "events", len(f.eventsOf(p, Started, Exited)), 2)
		f.refused(p.Type([]byte("\r")), "is not running")
	}
	equal(t, "windows", len(f.Windows()), 3)
}

func TestLeavingAShellClosesItWhateverItsLastCommandDid(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{})
	f.typeIn(p, "false\rexit\r")
	f.ended(p)
	equal(t, "closed", p.Info().Closed, true)

	f.configure(func(s *Settings) { s.Shell = []string{"sh", "--no-such-option"} })
	equal(t, "a shell that cannot start is closed", f.run(Spec{}).Info().Closed, false)
}

func TestAClosedPaneKeepsItsScreenAndScrollback(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script(`seq 100; printf '\033[H\033[J\033[31m%0100d\033[m\n\nend' 0; sleep 1000`)})
	f.shows(p, "^end")
	options := []term.CaptureOptions{{}, {ANSI: true}, {Scrollback: true, Join: true}}
	var before []string
	for _, o := range options {
		before = append(before, p.Capture(o))
	}
	f.ok(f.Kill(p))
	for i, o := range options {
		equal(t, fmt.Sprintf("%+v", o), p.Capture(o), before[i])
	}
	equal(t, "emulator freed", p.screen.emulator == nil, true)
}

func TestASynchronizedUpdateIsNeverShownHalfDrawn(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script(`read go; for i in $(seq 300); do printf '\033[?2026h\033[H\033[J<'; printf "$i"; printf '>\033[?2026l'; done; read stay`)})
	var torn atomic.Int32
	p.WatchOutput(func(p *Pane) {
		if text := p.Capture(term.CaptureOptions{}); strings.Contains(text, "<") != strings.Contains(text, ">") {
			torn.Add(1)
		}
	})
	f.typeIn(p, "\r")
	f.shows(p, "<300>")
	equal(t, "torn frames", torn.Load(), 0)
}

func TestASynchronizedUpdateLeftOpenTimesOut(t *testing.T) {
	f := newFixture(t)
	f.shows(f.spawn(Spec{Argv: script(`printf '\033[?2026hforgotten'; sleep 1000`)}), "forgotten")
}

func TestQueriesAreAnsweredWithNoClient(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script(`stty raw -echo; printf '\033[3;4H\033[6n'; head -c 6 | tr '\033' E; sleep 1000`)})
	f.shows(p, `E\[3;4R`)
}

func TestAProgramThatAsksAndNeverReadsBlocksNothing(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script(`stty raw -echo; yes "$(printf '\033[c')" | head -c 400000; echo done; sleep 1000`)})
	f.shows(p, "done")
	if backlog := p.running().Backlog(); backlog > 2*replyBacklog {
		t.Errorf("%d bytes of answers wait", backlog)
	}
}

func TestHeldKeysFollowTheDelivery(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: []string{"cat"}})
	release := p.HoldInput()
	fmt.Fprint(p, "mes")
	equal(t, "typed before any key", p.LastTyped().IsZero(), true)
	f.typeIn(p, "keys")
	fmt.Fprint(p, "sage ")
	release()
	release()
	f.typeIn(p, "!")
	f.shows(p, "^message keys!$")
	equal(t, "typed", p.LastTyped().IsZero(), false)
}

func TestWhatAProgramAnnouncesBecomesEvents(t *testing.T) {
	f := newFixture(t)
	p := f.run(Spec{Argv: script(`printf '\a\a\a\033]2;hi\a\033]52;c;Y29weQ==\a\033]777;notify;T;B\a\033]7501;state=idle\a'`)})
	events := f.eventsOf(p, Bell, Clipboard, Notification, StatusReported)
	want := []Event{
		{Kind: Bell}, {Kind: Clipboard, Text: "copy"},
		{Kind: Notification, Title: "T", Text: "B"}, {Kind: StatusReported, Status: term.Status{State: "idle"}},
	}
	equal(t, "events", len(events), len(want))
	for i, event := range events {
		event.Pane = nil
		equal(t, "event", event, want[i])
	}
}

func TestAPanicInAWatcherLeavesThePaneRunning(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: []string{"cat"}})
	p.WatchOutput(func(p *Pane) { p.Read(func(term.Emulator) { panic("in a client") }) })
	for _, word := range []string{"one", "two"} {
		f.typeIn(p, word)
		f.shows(p, word)
	}
}

func TestAQuietPaneHasNoTimer(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{})
	f.typeIn(p, "cd /usr; cat\r")
	f.eventually("the job and directory are noticed", func() bool {
		f.typeIn(p, "x")
		return p.Info().Job == "cat" && p.Info().Cwd == "/usr"
	})
	f.eventually("all timers have run out", func() bool {
		f.saver.mu.Lock()
		defer f.saver.mu.Unlock()
		return !p.lookDue.Load() && f.saver.timer == nil && strings.Contains(f.stored(), `"cwd":"/usr"`)
	})
}

func TestABadSpecChangesNothing(t *testing.T) {
	f := newFixture(t)
	taken := f.spawn(Spec{Name: "taken"})
	for want, spec := range map[string]Spec{
		`"taken" is taken`:      {Name: "taken"},
		taken.ID() + `" is`:     {Name: taken.ID()},
		`"Ragtime" is reserved`: {Name: "Ragtime"},
		"reserved":              {Name: "Human"},
		`"../x" cannot be`:      {Name: "../x"},
		`"-x" cannot be`:        {Name: "-x"},
		`"a\x1b[m" cannot be`:   {Name: "a\x1b[m"},
		"1 to 64":               {Name: strings.Repeat("x", 65)},
		"NAME=VALUE":            {ExtraEnv: []string{"=1"}},
		"2 to 2000":             {Place: Placement{Size: layout.Size{W: 80, H: 1e6}}},
		"not found":             {Argv: []string{"no-such-program"}},
	} {
		spec.Dir = f.dir
		_, err := f.Spawn(spec)
		f.refused(err, want)
	}
	logs, _ := os.ReadDir(f.options.LogDir)
	equal(t, "panes, windows and log directories", [3]int{len(f.Panes()), len(f.Windows()), len(logs)}, [3]int{1, 1, 1})
}

func TestOneOfManyRacersGetsAName(t *testing.T) {
	f := newFixture(t)
	results := make(chan error)
	for range 8 {
		go func() {
			_, err := f.Spawn(Spec{Name: "same", Dir: f.dir})
			results <- err
		}()
	}
	won := 0
	for range 8 {
		if <-results == nil {
			won++
		}
	}
	equal(t, "winners", won, 1)
}

func TestRetentionForgetsTheOldestClosedPanes(t *testing.T) {
	f := newFixture(t)
	f.configure(func(s *Settings) { s.KeepClosed = 2 })
	failed, oldest := f.run(Spec{Argv: []string{"false"}}), f.run(Spec{Argv: []string{"true"}})
	f.run(Spec{Argv: []string{"true"}})
	f.run(Spec{Argv: []string{"true"}})
	equal(t, "panes", len(f.Panes()), 3)
	equal(t, "a pane on screen is kept", f.Pane(failed.ID()), failed)
	equal(t, "notices", len(f.eventsOf(oldest, Forgotten)), 1)
	if _, err := os.Stat(oldest.dir()); err == nil {
		t.Error("its files remain")
	}
}
