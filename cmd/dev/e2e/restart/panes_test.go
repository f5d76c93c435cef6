package restart

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
	"ragtime/score"
)

func TestAPaneKeepsItsProcessScreenScrollbackTitleAndSize(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		// The first prints enough for a checkpoint, and the second is replayed from its log alone.
		for name, lines := range map[string]int{"long": 20000, "short": 7536} {
			r.Run("sh", "new", "--name", name, "--size", "101x31", "--", "sh", "-c", fmt.Sprintf(
				`printf '\033]2;my title\007\033[32m'; seq -f 'line number %%g' %d; printf 'half a line'; read go; stty size; cat`, lines))
			r.Run("sh", "wait", name, "--text", "half a line")
		}
		look := func() string {
			rig.Matches(t, `my title\n.*my title`, func() string { return r.Run("tmux", "list-panes", "-a", "-F", "#{pane_title}") })
			return r.Sh(`rt tmux list-panes -a -F '#{pane_pid} #{pane_width}x#{pane_height} #{cursor_x},#{cursor_y}'
				for pane in long short; do rt sh capture --scrollback --ansi $pane; done`)
		}
		before := look()
		for range 2 {
			replace()
			want(t, "all that shows", look(), before)
		}
		r.Run("sh", "send", "short", "--enter")
		r.Run("sh", "wait", "short", "--text", "31 101")
	})
}

func TestAnAttachedTerminalGoesOnAndItsPaneKeepsItsModes(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		script(r, "a", `stty raw -echo; printf 'below\033[?1049h\033[?1;1000;1006;2004hready '; exec cat -v`)
		terminal := r.Terminal(120, 30, "rt; echo left with $?; cat")
		terminal.Wait("ready")
		replace()
		terminal.Keys("Up")
		terminal.Wait(`ready \^\[OA`)
		terminal.Type("\x1b[200~pasted\x1b[201~\x1b[<0;70;10M")
		terminal.Wait(`200~pasted\^\[\[201~\^\[\[<0;\d+;\d+M`)
		terminal.Keys("C-b", "d")
		terminal.Wait(`\[detached\]\s+left with 0`)
	})
}

func TestAPopupsProgramGoesOn(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		script(r, "a", "echo ready; cat")
		terminal := r.Terminal(120, 30, "rt")
		terminal.Wait("ready")
		terminal.Keys("C-b", ":")
		terminal.Type("popup -- sh -c 'echo unsaved $((6*7)); exec cat'\r")
		terminal.Wait("unsaved 42")
		replace()
		terminal.Wait(`1:a.* 2:`)
		terminal.Keys("C-b", "2", "more", "Enter")
		terminal.Wait(`(?s)unsaved 42.*more.*more`)
	})
}

func TestKeysTypedInTheGapArrive(t *testing.T) {
	r := newRig(t)
	script(r, "a", "echo ready; cat")
	terminal := r.Terminal(120, 30, "rt")
	terminal.Wait("ready")
	closeGap := openGap(r)
	terminal.Type("typed meanwhile")
	closeGap()
	r.Run("sh", "wait", "a", "--text", "typed meanwhile")
}

func TestInputThatAProgramHasNotReadArrivesOnceAfterRestarts(t *testing.T) {
	r := newRig(t)
	r.Sh("mkfifo gate")
	p := script(r, "a", `stty -icanon -echo; echo ready; cat gate; exec cat`)
	p.Shows("ready")
	r.Sh(`for from in 1 10001 20001; do rt sh send a "$(seq -s ' ' $from $((from + 9999))) "; done`)
	restart(r)
	restart(r)
	r.Sh(": >gate")
	p.Keys("30001 ")
	p.Shows(`3\s?0\s?0\s?0\s?1\s*\z`)
	restart(r)
	p.Keys("30002\r")
	log := rig.Matches(t, "30002", func() string { return r.Run("fs", "cat", "agents/a/output.log") })
	countsUp(t, "the input", strings.TrimPrefix(log, "ready"), 1)
}

func TestAQueryIsAnsweredOnce(t *testing.T) {
	r := newRig(t)
	r.Sh("mkfifo gate")
	p := script(r, "a", `stty raw -echo; (cat gate; printf '\033[c'; : >asked) & printf '\033[5n'; exec cat -v`)
	p.Shows(`0n`)
	closeGap := openGap(r)
	r.Sh(": >gate")
	rig.Eventually(t, "it asks", func() bool { return r.TrySh("test -e asked").Code == 0 })
	closeGap()
	p.Shows(`52c`)
	r.Crash()
	p.Keys("end")
	p.Shows("end")
	want(t, "the answers", p.Screen(), "^[[0n^[[?62;22;52cend\n")
}

func TestAnExitInTheGapKeepsItsStatusAndItsLastWords(t *testing.T) {
	r := newRig(t)
	r.Sh("mkfifo gate")
	p := script(r, "a", "cat gate; echo last words; exit 7")
	pid := p.Status().PID
	closeGap := openGap(r)
	r.Sh(": >gate")
	rig.Eventually(t, "it ends", func() bool { return !runs(pid) })
	closeGap()
	p.Is(agent.Exited)
	want(t, "the reason", p.Status().Detail, "exited with status 7")
	p.Shows("last words")
}

func TestCrashesInAFloodLoseAndDoubleNoLine(t *testing.T) {
	r := newRig(t)
	const crashes, each = 6, 60000
	p := script(r, "a", fmt.Sprintf(`stty -echo; echo 0; while read from; do seq $((from + 1)) $((from + %d)); done`, each))
	p.Shows("^0$")
	for i := range crashes {
		p.Keys(strconv.Itoa(i*each) + "\r")
		r.Crash()
	}
	p.Shows(fmt.Sprintf("^%d$", crashes*each))
	countsUp(t, "the log", r.Run("fs", "cat", "agents/a/output.log"), 0)
	countsUp(t, "the scrollback", r.Run("sh", "capture", "--scrollback", "a"), crashes*each-10022)
}

// Each round prints more than the log holds, so the screen comes back from a checkpoint that was made in the flood.
func TestACrashAfterAFloodLongerThanTheLogKeepsTheScrollbackAndThePen(t *testing.T) {
	for name, flood := range map[string]string{
		"that replaces the scrollback": `seq -f '%060g' 40000`,
		"that adds little to it":       `seq -f '%060g' 40000 | tr '\n' '\r'; seq 100`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Write(filepath.Join(r.Home, "config.yaml"), "scrollback: 500\nretention: {output_mb: 1}\n")
			p := script(r, "a", `stty -echo; printf '\033[32m'; seq 700; while read round; do `+flood+`; echo "end of $round"; done`)
			p.Shows("^700$")
			look := func() string { return r.Run("sh", "capture", "--scrollback", "--ansi", "a") }
			for round := range 3 {
				p.Keys(strconv.Itoa(round) + "\r")
				p.Shows(fmt.Sprint("end of ", round))
				before := look()
				r.Crash()
				want(t, "all that shows", look(), before)
			}
		})
	}
}

// countsUp requires the text to be the numbers from first on.
func countsUp(t *testing.T, what, text string, first int) {
	t.Helper()
	for i, line := range strings.Fields(text) {
		if line != strconv.Itoa(first+i) {
			t.Fatalf("%s has %q in place of %d", what, line, first+i)
		}
	}
}

func TestAnEnvironmentThatTheKeeperHoldsNeverReachesTheDisk(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	r.Sh(`SECRET=hunter2 rt sh new --name a -- sh -c 'test "$SECRET" && echo has it; cat; exit 1'`)
	r.Crash()
	r.Run("sh", "wait", "a", "--text", "has it")
	if found := r.TrySh("grep -rl --exclude-dir=fs hunter2 $RAGTIME_HOME").Stdout; found != "" {
		t.Errorf("it is stored in %s", found)
	}
}

func TestPanesOutliveALayoutThatIsLost(t *testing.T) {
	r := newRig(t)
	p := script(r, "a", "echo ready; cat")
	p.Shows("ready")
	before := pids(r)
	closeGap := openGap(r)
	s, err := score.Open(score.Options{Database: filepath.Join(r.Home, "ragtime.db")})
	rig.Check(t, err)
	rig.Check(t, errors.Join(s.SetBlob("panes", []byte("{")), s.Close()))
	closeGap()
	want(t, "the same process", maps.Equal(pids(r), before), true)
	p.Shows("ready")
}

func TestTwoHundredPanesSurvive(t *testing.T) {
	r := newRig(t)
	r.Sh(`rt tmux new-session -d cat ` + strings.Repeat(`\; new-window -d cat `, 199))
	before := pids(r)
	want(t, "the count", len(before), 200)
	restart(r)
	r.Crash()
	want(t, "the same processes", maps.Equal(pids(r), before), true)
	for name, pid := range before {
		want(t, name+" runs", runs(pid), true)
	}
	if _, err := os.Stat("/proc/self/status"); err == nil && !rig.Race() {
		own, _ := strconv.Atoi(r.Sh(fmt.Sprintf("awk '/RssAnon/ {print $2}' /proc/%d/status", r.KeeperPID())))
		if t.Logf("the keeper has %d kB of its own", own); own == 0 || own > 10_000 {
			t.Error("that is not within 10 MB")
		}
	}
}

func TestEachTerminalKeepsItsWindow(t *testing.T) {
	r := newRig(t)
	terminals := map[string]*rig.Terminal{}
	for _, name := range []string{"one", "two"} {
		script(r, name, "echo this is "+name+"; cat")
		terminals[name] = r.Terminal(120, 30, "rt sh attach "+name)
		terminals[name].Wait("this is " + name)
	}
	r.Crash()
	for name, terminal := range terminals {
		terminal.Type("typed in " + name)
		r.Run("sh", "wait", name, "--text", "typed in "+name)
	}
}

func TestATerminalThatOnlyWatchesStaysSo(t *testing.T) {
	r := newRig(t)
	p := script(r, "a", "echo ready; cat")
	guest := r.Terminal(120, 30, "rt -r")
	guest.Wait("ready")
	r.Crash()
	p.Keys("afterwards")
	guest.Wait(`(?s)afterwards.*read-only`)
}
