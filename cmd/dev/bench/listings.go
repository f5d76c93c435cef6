package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

func init() { suites["listings"] = benchListings }

// benchListings compares the server's peak memory, as it prints every record and all of history, with that for a tenth as much.
func benchListings(b *bench) error {
	many := b.scaled(100)
	ours, err := peakWhileListing(b, many)
	if err != nil {
		return err
	}
	peer, err := peakWhileListing(b, many/10)
	if err != nil {
		return err
	}
	result{
		what: fmt.Sprintf("peak memory, `rt task list --json` and `rt log --json` of %d MB", many), unit: "MB",
		ours: ours, peerName: fmt.Sprintf("of %d MB,", many/10), peer: peer, atMost: onOne,
	}.print()
	return nil
}

func peakWhileListing(b *bench, megabytes int) (peakMB float64, err error) {
	t, err := newUserTerminal(b, inRagtime)
	if err != nil {
		return 0, err
	}
	run := func(line, input string) {
		cmd := t.command(strings.Fields(line)...)
		cmd.Stdin, cmd.Stdout = strings.NewReader(input), io.Discard
		if err := cmd.Run(); err != nil {
			t.err = errors.Join(t.err, fmt.Errorf("rt %s: %w", line, err))
		}
	}
	halfAMegabyte := `{"title": "Large", "body": "` + strings.Repeat("some text ", 50_000) + `"}`
	for n := 0; n < 2*megabytes && t.err == nil; n++ {
		run(fmt.Sprintf("fs write tasks/inbox/%d.json", n), halfAMegabyte)
	}
	for _, line := range []string{"stop", "task list --json", "log -n 0 --json"} { // a new server, whose peak is not that of the writes
		run(line, "")
	}
	t.findServer()
	peakMB = t.memoryMB("VmHWM")
	run("stop", "")
	return peakMB, t.err
}
