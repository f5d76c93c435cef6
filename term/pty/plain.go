package pty

import (
	"os"
	"time"
)

// StartPlain runs a command as the leader of a new session that has no terminal. It reads nothing,
// and prints to output. wait returns when the command itself has ended.
func StartPlain(command Command, output *os.File) (pid int, wait func() Exit, err error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return 0, nil, err
	}
	defer nothing.Close()
	return launch(command, Child{Input: nothing, Output: output})
}

// EndPlain is End for commands that have no terminal to hang up. They get SIGTERM, and SIGKILL after the grace.
func EndPlain(grace time.Duration, trees ...Tree) error {
	return terminate(trees, members(trees, nil), grace)
}

// Size counts the tree's live processes.
func (t Tree) Size() int { return len(members([]Tree{t}, nil)) }
