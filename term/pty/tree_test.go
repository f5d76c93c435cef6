package pty

import (
	"testing"
	"time"
)

// listener waits for a signal and then for a line of input, and says which signals it got.
const listener = `trap 'heard="$heard HUP"' HUP; trap 'heard="$heard TERM"' TERM; echo ready
until [ -n "$heard" ]; do sleep 0.01; done; echo asked; until read line; do :; done; echo "heard$heard."`

func TestAProcessThatTidiesUpGetsNoSecondSignal(t *testing.T) {
	for want, end := range map[string]func(time.Duration, ...Tree) error{"HUP": End, "TERM": EndPlain} {
		s := startScript(t, listener)
		s.await("ready")
		ended := make(chan error)
		go func() { ended <- end(time.Minute, s.tree) }()
		s.await("asked")
		s.send("done\n")
		if heard := s.await(`heard (.*)\.`)[0]; heard != want {
			t.Errorf("it got %s, and not %s alone", heard, want)
		}
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
}

func TestAProcessThatIgnoresTheHangUpIsAskedAgainBeforeItIsKilled(t *testing.T) {
	s := startScript(t, "trap '' HUP; echo ready; exec cat")
	s.await("ready")
	if err := End(10*time.Millisecond, s.tree); err != nil {
		t.Fatal(err)
	}
	if exit := <-s.exit; exit.Signal != "SIGTERM" {
		t.Error(exit)
	}
}

func TestACommandGetsToEndItsChildrenInItsOwnWay(t *testing.T) {
	s := startScript(t, `trap 'kill $!; wait $!; echo "status $?."; exit' HUP; sh -c 'echo ready; exec sleep 1000' & wait`)
	s.await("ready")
	if err := End(time.Hour, s.tree); err != nil {
		t.Fatal(err)
	}
	if status := s.await(`status (\d+)\.`)[0]; status != "143" {
		t.Errorf("the child ended with %s, and not by its parent's SIGTERM", status)
	}
}
