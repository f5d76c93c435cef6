package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"time"

	"golang.org/x/term"
)

func init() { roles["pane-program"] = paneProgram }

// The keys that the program in a pane obeys, and the files that it prints.
const (
	keyEcho     = 'e'
	keyPlain    = 'p'
	keyColoured = 'c'
	keyFill     = 'l'
	keyStream   = 's' // 30 lines a second, for good
	keyFlood    = 'f' // as fast as it can, until ctrl-c

	plainFile, colouredFile, fillFile = "plain.txt", "coloured.txt", "lines.txt"
)

// mark is the nth answer of a pane's program: a character that nothing else on the screen shows.
func mark(pane, n int) string { return string(rune(0x4e00 + pane%16*1024 + n%1024)) }

// paneProgram prints a mark when it starts, and the next one each time that it has obeyed a key.
func paneProgram(args []string) error {
	pane, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // ctrl-c ends only the child
	cooked, err := term.MakeRaw(0)
	if err != nil {
		return err
	}
	run := func(argv ...string) {
		_ = term.Restore(0, cooked)
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Stdout = os.Stdout
		_ = cmd.Run() // a flood ends in a signal
		_, _ = term.MakeRaw(0)
	}
	keys := bufio.NewReader(os.Stdin)
	for n := 0; ; n++ {
		if n%30 == 29 {
			fmt.Print("\r\x1b[K" + mark(pane, n))
		} else {
			fmt.Print(mark(pane, n))
		}
		key, err := keys.ReadByte()
		if err != nil {
			return err
		}
		switch key {
		case keyPlain:
			run("cat", plainFile)
		case keyColoured:
			run("cat", colouredFile)
		case keyFill:
			run("cat", fillFile)
		case keyFlood:
			run("sh", "-c", "while cat "+plainFile+"; do :; done")
		case keyStream:
			go stream(rand.New(rand.NewPCG(uint64(pane), 0)))
		}
	}
}

func stream(r *rand.Rand) {
	for range time.Tick(time.Second / 30) {
		line := "\r\n"
		for range 4 + r.IntN(6) {
			line += plainWord(r) + " "
		}
		fmt.Print(line)
	}
}
