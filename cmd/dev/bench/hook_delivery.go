package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/term"
)

// promptRole is a CLI with a prompt. It signals the first byte of each message through a pipe.
func promptRole(args []string) error {
	arrivals, err := os.OpenFile(args[0], os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	in := bufio.NewReader(os.Stdin)
	for {
		fmt.Print("\x1b[?2004h\r\n> ")
		if _, err := in.Peek(1); err != nil {
			return err
		}
		fmt.Fprint(arrivals, "!")
		_, _ = in.ReadString(']') // the last read reports an error
		fmt.Print("[pasted]")
		for _, delimiter := range []byte{'~', '\r'} {
			if _, err := in.ReadString(delimiter); err != nil {
				return err
			}
		}
	}
}

// delivery times a message from the start of its write to its first byte in an
// idle agent. The peer is the same write for a session that has no agent.
func (a agentBench) delivery() error {
	pipe := filepath.Join(a.dir, "arrivals")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return err
	}
	arrivals, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer arrivals.Close()
	for _, args := range [][]string{{"mount"}, {"sh", "new", "--name", "shell"}, {"sh", "new", "--name", "agent", "--", a.self, "prompt", pipe}} {
		if out, err := a.command(a.rt, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("rt %s: %w: %s", args, err, out)
		}
	}
	var ours, peer []float64
	for n := range a.scaled(50) {
		file := fmt.Sprintf("%d.json", n)
		write := func(to string) error {
			return os.WriteFile(filepath.Join(a.home, "fs", "messages", to, "inbox", file), []byte(`{"text": "hello"}`), 0o600)
		}
		if err := a.command(a.rt, "sh", "wait", "agent", "--state", "idle", "--timeout", "10s").Run(); err != nil {
			return fmt.Errorf("the agent is not idle: %w", err)
		}
		start := time.Now()
		if err := write("shell"); err != nil {
			return err
		}
		peer, start = append(peer, time.Since(start).Seconds()*1000), time.Now()
		if err := write("agent"); err != nil {
			return err
		}
		_ = arrivals.SetReadDeadline(start.Add(10 * time.Second)) // not every system has them on a pipe
		if _, err := arrivals.Read(make([]byte, 1)); err != nil {
			return err
		}
		ours = append(ours, time.Since(start).Seconds()*1000)
		if err := a.command(a.rt, "fs", "wait", "messages/agent/read/"+file, "--timeout", "10s").Run(); err != nil {
			return fmt.Errorf("there is no receipt: %w", err)
		}
	}
	result{
		what: "a message's write to its first byte in an idle agent, median", unit: "ms", ours: median(ours),
		peerName: "the write alone", peer: median(peer),
	}.print()
	return nil
}
