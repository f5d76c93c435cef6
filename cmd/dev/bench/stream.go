package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

func init() { suites["queue"] = benchStreams }

// A taskStream is 30 tasks that finish at random, three in each length of the check.
type taskStream struct {
	what     string
	oneIn    int // of so many tasks, one is red; 0 for none
	parallel int
	useful   bool // the log of a failure names the red tasks' files
	atMost   float64
}

const streamLength = 30

// benchStreams gives the median wait for a verdict, on seeds that are new in each run. Each stream has a server of its
// own. Their checks only sleep, so many run side by side, and they start one after another to spread the load.
// Five seeds take three minutes; $SEEDS asks for more.
func benchStreams(b *bench) error {
	streams := []taskStream{ // the longest first
		{"one in three red, with a log that says nothing", 3, 1, false, 1.45},
		{"one in six red, with a log that says nothing", 6, 1, false, 0.85},
		{"one in six red, with a log that names the file", 6, 1, true, 0.85},
		{"one in six red, with a log that says nothing and `parallel: 4`", 6, 4, false, 0.35},
		{"none red", 0, 1, false, 0.2},
	}
	seeds, check, apart := 5, 2*time.Second, 5500*time.Millisecond
	if b.quick {
		seeds = 1
	} else if asked, err := strconv.Atoi(os.Getenv("SEEDS")); err == nil && asked > 0 {
		seeds = asked
	}
	first := rand.Uint64N(1e6)
	log.Printf("seeds %d to %d", first, first+uint64(seeds)-1)
	ours, serial, errs := make([]float64, len(streams)*seeds), make([]float64, len(streams)*seeds), make([]error, len(streams)*seeds)
	var running sync.WaitGroup
	for i := range errs {
		running.Go(func() { ours[i], serial[i], errs[i] = streams[i/seeds].run(b, first+uint64(i%seeds), check) })
		time.Sleep(apart)
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for i, s := range streams {
		r := result{what: fmt.Sprintf("the median wait in a stream with a check of %v: %s", check, s.what), unit: "s", peerName: "a serial queue", atMost: s.atMost}
		for j := i * seeds; j < (i+1)*seeds; j++ {
			r.ours, r.peer = r.ours+ours[j]/float64(seeds), r.peer+serial[j]/float64(seeds)
		}
		r.print()
	}
	return nil
}

// run returns the median wait, and that in a queue which merges and checks one task at a time and tries none twice.
// Its waits follow from the same arrivals, and the time that it takes over one task here.
func (s taskStream) run(b *bench, seed uint64, length time.Duration) (ours, serial float64, err error) {
	random, ids := rand.New(rand.NewPCG(seed, 0)), numbered(streamLength)
	var red []string
	for i, place := range random.Perm(streamLength) {
		if s.oneIn > 0 && place%s.oneIn == 0 {
			red = append(red, ids[i])
		}
	}
	says := "1 test failed"
	if s.useful {
		says = "$id.txt:1: error"
	}
	check := fmt.Sprintf("sleep %g; status=0; for id in %s; do if [ -e $id.txt ]; then echo %s; status=1; fi; done; exit $status", length.Seconds(), strings.Join(red, " "), says)
	err = b.inShop(10, 1, fmt.Sprintf("review: true, parallel: %d, check: %q", s.parallel, check), func(shop shop) error {
		if err := errors.Join(shop.add(ids...), shop.await("landing/review", ids...), shop.sh(`"$RT" sh kill w-1`)); err != nil {
			return err
		}
		one, err := timed(func() error {
			return shop.sh(`cd ../peer; git merge -q --no-ff --no-edit rt/task/t0; sh -ec '` + check + `' || :`)
		})
		if err != nil {
			return err
		}
		var at, free time.Duration
		var waiting sync.WaitGroup
		began, errs := time.Now(), make([]error, len(ids))
		waits, serialWaits := make([]float64, len(ids)), make([]float64, len(ids))
		for i, id := range ids {
			at += time.Duration(random.ExpFloat64() * float64(length) / 3)
			free = max(free, at) + one
			serialWaits[i] = (free - at).Seconds()
			due, verdict := began.Add(at), "tasks/done"
			if slices.Contains(red, id) {
				verdict = "tasks/pending"
			}
			waiting.Go(func() {
				time.Sleep(time.Until(due))
				if errs[i] = os.Rename(shop.file("landing/review", id), shop.file("tasks/done", id)); errs[i] == nil {
					errs[i] = shop.await(verdict, id)
				}
				waits[i] = time.Since(due).Seconds()
			})
		}
		waiting.Wait()
		ours, serial = median(waits), median(serialWaits)
		return errors.Join(errs...)
	})
	return ours, serial, err
}
