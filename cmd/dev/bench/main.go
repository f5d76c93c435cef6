// Bench measures Ragtime beside a peer in the same run, and prints each result as a row of a Markdown table.
//
//	go run ./cmd/dev/bench -rt bin/rt [-quick] [SUITE...]
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// suites measure one area each; they add themselves from their own files.
var suites = map[string]func(*bench) error{}

// roles are the small programs that a suite runs as `bench ROLE ARG...`, such as the program in a pane.
var roles = map[string]func(args []string) error{}

// bench is what a suite works with.
type bench struct {
	rt    string // the binary under test
	self  string // this program, for roles
	dir   string // a scratch folder of the suite's own
	quick bool   // smaller inputs and fewer rounds, for tuning
}

// scaled is a count of rounds or things, which is less in a quick run.
func (b *bench) scaled(full int) int {
	if b.quick {
		return full / 5
	}
	return full
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	rt := flag.String("rt", "bin/rt", "the binary to measure")
	quick := flag.Bool("quick", false, "use smaller inputs and fewer rounds")
	flag.Parse()
	all := slices.Sorted(maps.Keys(suites))
	names := flag.Args()
	if len(names) == 0 {
		names = all
	}
	failed := false
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("unknown suite %q; there are %q", name, all)
		}
		fmt.Printf("\n| %s | Ragtime | peer | ratio | must |\n|---|---|---|---|---|\n", name)
		took, err := timed(func() error { return run(suites[name], *rt, *quick) })
		if err != nil {
			log.Printf("%s: %v", name, err)
			failed = true
		}
		log.Printf("\n%s took %v", name, took.Round(time.Second))
	}
	if failed {
		os.Exit(1)
	}
}

func run(suite func(*bench) error, rt string, quick bool) (err error) {
	b := &bench{quick: quick}
	if b.rt, err = filepath.Abs(rt); err != nil {
		return err
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "rt-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	return suite(b)
}
