package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"ragtime/cmd/home"
)

func init() {
	suites["restart"] = benchRestart
	suites["released"] = benchBesideReleased
}

var released = flag.String("released", "", "an earlier binary, for the suite `released` to measure beside")

// inReleased is Ragtime as the binary that -released names.
const inReleased contender = "released"

func benchRestart(b *bench) error {
	const panes, planned, crash = 50, "`rt restart`, 50 panes", "from `kill -9` to an answer, 50 panes"
	for _, lines := range []int{100, scrollbackLines} {
		text := append(plainText.generate(lines*100, "\n"), "THE-END\n"...)
		if err := os.WriteFile(filepath.Join(b.dir, fillFile), text, 0o600); err != nil {
			return err
		}
		t, err := newUserTerminal(b, inRagtime)
		if err != nil {
			return err
		}
		for i := range panes {
			name := "p" + strconv.Itoa(i)
			t.timeCommand(pair("sh new --size 200x50 --name "+name+" --", "", "cat", fillFile, "-"))
			t.timeCommand(pair("sh wait --text THE-END "+name, ""))
		}
		r := readings{}
		record := r.recorder(inRagtime)
		for range b.scaled(10) {
			milliseconds, _ := t.timeCommand(pair("restart", ""))
			record(planned, milliseconds)
			if t.findServer(); t.err == nil {
				t.err = syscall.Kill(t.serverPID, syscall.SIGKILL)
			}
			milliseconds, screen := t.timeCommand(pair("sh capture p0", ""))
			if record(crash, milliseconds); !bytes.Contains(screen, []byte("THE-END")) {
				t.err = errors.Join(t.err, errors.New("a screen was lost"))
			}
		}
		keeper, _ := home.Home(filepath.Join(t.home, "rt")).Keeper()
		own := t.statusField(fmt.Sprintf("/proc/%d/status", keeper), "RssAnon") * 1024 / 1e6
		if t.timeCommand(pair("stop", "")); t.err != nil {
			return t.err
		}
		for _, what := range []string{planned, crash} {
			result{what: fmt.Sprintf("%s of %d kB each", what, len(text)/1000), unit: "ms", ours: median(r[what][inRagtime]), ceiling: 500}.print()
		}
		if lines == scrollbackLines {
			result{what: "the keeper's own memory", unit: "MB", ours: own, ceiling: 10}.print()
		}
	}
	return nil
}

// benchBesideReleased holds a change to within a tenth of an earlier build, on the paths that users feel most.
func benchBesideReleased(b *bench) error {
	const echo, plain, coloured = "key to echo", "`cat` of 30 MB, plain", "`cat` of 30 MB, coloured"
	if *released == "" {
		fmt.Println("| not measured: name a binary with RELEASED=PATH | | | | |")
		return nil
	}
	if err := writeWorkloads(b); err != nil {
		return err
	}
	r, err := compete(b, 5, []contender{inRagtime, inReleased}, func(t *userTerminal, record recorder) {
		record(echo, inMilliseconds(t.typeKeys(60)))
		record(plain, t.press(keyPlain).Seconds())
		record(coloured, t.press(keyColoured).Seconds())
		for range 12 {
			milliseconds, _ := t.timeCommand(pair("sh new --name brief --", "", "cat"))
			record(newPane, milliseconds)
			t.timeCommand(pair("sh kill brief", ""))
			t.drain(10 * time.Millisecond)
		}
	})
	if err != nil {
		return err
	}
	r.print(echo, "ms", inReleased, 1.1)
	r.print(plain, "s", inReleased, 1.1)
	r.print(coloured, "s", inReleased, 1.1)
	r.print(newPane, "ms", inReleased, 1.1)
	return nil
}
