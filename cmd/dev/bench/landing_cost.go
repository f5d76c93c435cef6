package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ragtime/cmd/cli/client"
)

func init() {
	suites["finish"] = func(b *bench) error {
		if b.quick {
			return benchFinish(b, 2000, 5)
		}
		return errors.Join(benchFinish(b, 2000, 15), benchFinish(b, 100_000, 7))
	}
	suites["workers"] = benchManyWorkers
}

// benchFinish times a task from its worker's mv until it is done, in a repository whose main is checked out.
func benchFinish(b *bench, files, rounds int) error {
	return b.inShop(files, 1, "", func(s shop) error {
		time.Sleep(time.Second) // git reads again each file that is as new as the index
		var ours, bare []float64
		for _, id := range numbered(rounds) {
			if err := errors.Join(s.add(id), s.await("tasks/done", id)); err != nil {
				return err
			}
			end := time.Now()
			began, err := os.ReadFile(filepath.Join(s.dir, id+".txt"))
			nanoseconds, _ := strconv.ParseInt(string(began), 10, 64) // the worker wrote it
			if err = errors.Join(err, s.sh("cd ../peer; git merge -q --ff-only main; date >peer-"+id)); err != nil {
				return err
			}
			took, err := timed(func() error {
				return s.sh("git -C ../peer add -A; git -C ../peer commit -qm peer; git merge -q --ff-only peer")
			})
			if err != nil {
				return err
			}
			ours, bare = append(ours, inMilliseconds(end.Sub(time.Unix(0, nanoseconds)))), append(bare, inMilliseconds(took))
		}
		result{
			what: fmt.Sprintf("from finish to landed, with no check, among %d files", files), unit: "ms",
			ours: median(ours), peerName: "git add, commit and merge", peer: median(bare), atMost: 2,
		}.print()
		return nil
	})
}

// benchManyWorkers compares what a task costs, from its making until it has landed, in a large team and in a small one.
func benchManyWorkers(b *bench) error {
	few, many, tasks := 20, 200, 40
	if b.quick {
		many, tasks = 100, 20
	}
	own, all := map[int]float64{}, map[int]float64{}
	for _, workers := range []int{few, many} {
		err := b.inShop(100, workers, "", func(s shop) error {
			if err := errors.Join(s.add("first"), s.await("tasks/done", "first")); err != nil {
				return err
			}
			time.Sleep(2 * time.Second) // until the last worker waits for a task
			ownBefore, gitBefore, err := s.serverTime()
			for _, id := range numbered(tasks) {
				if err = errors.Join(err, s.add(id), s.await("tasks/done", id)); err != nil {
					return err
				}
			}
			ownAfter, gitAfter, err := s.serverTime()
			own[workers] = inMilliseconds(ownAfter-ownBefore) / float64(tasks)
			all[workers] = own[workers] + inMilliseconds(gitAfter-gitBefore)/float64(tasks)
			return err
		})
		if err != nil {
			return err
		}
	}
	what, peer := fmt.Sprintf("a landing among %d workers: the server's CPU time", many), fmt.Sprintf("among %d,", few)
	result{what: what, unit: "ms", ours: own[many], peerName: peer, peer: own[few], atMost: 1.5}.print()
	result{what: what + ", with git's", unit: "ms", ours: all[many], peerName: peer, peer: all[few], atMost: 1.5}.print()
	return nil
}

// serverTime is the CPU time that the server has used, and that of the programs which it has waited for.
func (s shop) serverTime() (own, children time.Duration, err error) {
	var out bytes.Buffer
	var status struct{ PID int }
	err = client.Run(context.Background(), s.home, client.Request{Words: []string{"server-status", "--json"}, Stdout: &out})
	if err = errors.Join(err, json.Unmarshal(out.Bytes(), &status)); err != nil {
		return 0, 0, err
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", status.PID))
	if err != nil {
		return 0, 0, err
	}
	var user, system, childUser, childSystem time.Duration
	const firstTime, tick = 11, 10 * time.Millisecond
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	_, err = fmt.Sscan(strings.Join(fields[firstTime:], " "), &user, &system, &childUser, &childSystem)
	return (user + system) * tick, (childUser + childSystem) * tick, err
}
