package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// This suite times whole commands, from a shell's point of view, with no terminal attached.
func init() { suites["terminal-commands"] = benchCommands }

// commandPair is one job as rt's arguments and as tmux's.
type commandPair struct{ rt, tmux []string }

func pair(rt, tmux string, program ...string) commandPair {
	return commandPair{append(strings.Fields(rt), program...), append(strings.Fields(tmux), program...)}
}

// timeCommand runs the contender's side of a pair.
func (t *userTerminal) timeCommand(p commandPair) (milliseconds float64, output []byte) {
	args := p.rt
	if t.who == inTmux {
		args = p.tmux
	}
	start := time.Now()
	output, err := t.command(args...).CombinedOutput()
	if err != nil {
		t.err = errors.Join(t.err, fmt.Errorf("%q: %w: %s", args, err, output))
	}
	return inMilliseconds(time.Since(start)), output
}

// The measures of the suite.
const (
	coldStart    = "a cold start, with one pane"
	captureOne   = "`rt sh capture`"
	sendOne      = "`rt sh send`"
	listAll      = "`rt sh list`"
	newPane      = "a new pane"
	endPane      = "ending one"
	captureAll   = "`capture --scrollback`, 10,000 lines"
	resizeFilled = "a resize with full scrollback"
)

// scripted are the commonest calls of tmux in scripts, each made as it is and through rt tmux.
var scripted = []struct {
	line   string
	atMost float64
}{
	{"send-keys -t work x", 3.5}, {"capture-pane -p -t work", 3.5}, {"list-panes -a", 0}, {"display-message -p -t work #{pane_id}", 0},
	{"split-window -d -t work cat", 0}, {"kill-pane -t work:.1", 0},
}

func throughRT(line string) commandPair { return pair("tmux "+line, line) }

func scriptedMeasure(line string) string { return "`rt tmux " + strings.Fields(line)[0] + "`" }

func benchCommands(b *bench) error {
	rounds, repeats := 9, 12
	if b.quick {
		rounds, repeats = 1, 5
	}
	if err := b.install(&b.rt, "installed"); err != nil {
		return err
	}
	lines := plainText.generate(scrollbackLines*100, "\n")
	if err := os.WriteFile(filepath.Join(b.dir, fillFile), append(lines, "THE-END\n"...), 0o600); err != nil {
		return err
	}
	r := readings{}
	for range rounds {
		for _, who := range []contender{inRagtime, inTmux} {
			t, err := newUserTerminal(b, who)
			if err != nil {
				return err
			}
			playCommands(t, repeats, r.recorder(who))
			if t.timeCommand(pair("stop", "kill-server")); t.err != nil {
				return fmt.Errorf("%s: %w", who, t.err)
			}
		}
	}
	// Most of each time is the start of the one binary, so these limits only guard against a slip.
	for _, limit := range []struct {
		what   string
		atMost float64
	}{{captureOne, 3.5}, {sendOne, 3.5}, {listAll, 3.5}, {captureAll, 1.2}, {newPane, 5}, {endPane, 4.5}, {coldStart, 8}, {resizeFilled, 3}} {
		r.print(limit.what, "ms", inTmux, limit.atMost)
	}
	for _, call := range scripted {
		r.print(scriptedMeasure(call.line), "ms", inTmux, call.atMost)
	}
	return nil
}

func playCommands(t *userTerminal, repeats int, record recorder) {
	measure := func(what string, p commandPair) {
		milliseconds, _ := t.timeCommand(p)
		record(what, milliseconds)
	}
	measure(coldStart, pair("sh new --name small --", "new-session -d -s small", "cat"))
	for range repeats {
		measure(captureOne, pair("sh capture small", "capture-pane -p -t small"))
		measure(sendOne, pair("sh send small x", "send-keys -t small x"))
		measure(listAll, pair("sh list", "list-panes -a"))
		measure(newPane, pair("sh new --name brief --", "new-session -d -s brief", "cat"))
		measure(endPane, pair("sh kill brief", "kill-session -t brief"))
	}
	t.timeCommand(throughRT("new-session -d -s work cat"))
	for range repeats {
		for _, call := range scripted {
			measure(scriptedMeasure(call.line), throughRT(call.line))
		}
	}

	size := fmt.Sprintf("%dx%d", screenCols, screenRows)
	t.timeCommand(pair("sh new --name full --size "+size+" --", "new-session -d -s full -x "+strings.Replace(size, "x", " -y ", 1), "cat", fillFile, "-"))
	for deadline := time.Now().Add(time.Minute); t.err == nil; {
		if _, screen := t.timeCommand(pair("sh capture full", "capture-pane -p -t full")); bytes.Contains(screen, []byte("THE-END")) {
			break
		} else if time.Now().After(deadline) {
			t.err = errors.New("the pane never filled")
		}
	}
	for range repeats {
		measure(captureAll, pair("sh capture --scrollback full", "capture-pane -p -S - -t full"))
	}
	// At half the width, many of the lines wrap.
	t.timeCommand(pair("pane split right --pane full --", "split-window -d -h -t full", "cat"))
	for range repeats / 2 {
		measure(resizeFilled, pair("pane resize left --pane full", "resize-pane -L -t full"))
		measure(resizeFilled, pair("pane resize right --pane full", "resize-pane -R -t full"))
	}
}
