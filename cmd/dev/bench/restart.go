package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"ragtime/cmd/home"
)

func init() { suites["restart"] = benchRestart }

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
