package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"ragtime/cmd/home"
)

func init() { suites["jobs"] = benchJobs }

// queueRule queues as many jobs as a record's name says, and makes done-N when the last has ended.
const queueRule = `name: queue
vfs: [{root: runs, table: runs, dirs: [{writable: true}]}]
match: [{event: vfs-write, vfs_path: runs/*}, {event: job-exit, queue: runs}]
actions:
  - script: |
      if not event.job:
          for n in range(1, int(event.id) + 1):
              jobs.run("true", queue="runs", data=event.id == str(n) and n)
      elif event.job["data"]:
          db.table("runs").upsert("done-%d" % event.job["data"], {})
`

// benchJobs compares the cost of a job in a long queue with that in a short one.
func benchJobs(b *bench) error {
	a := agentBench{b, filepath.Join(b.dir, "home")}
	rules := home.Home(a.home).Rules()
	defer func() { _ = a.do("stop", 0) }()
	err := errors.Join(os.MkdirAll(rules, 0o700), os.WriteFile(filepath.Join(rules, "queue.yaml"), []byte(queueRule), 0o600), a.do("mount", 0))
	if err != nil {
		return err
	}
	few, many := a.scaled(50), a.scaled(500)
	cost := map[int]float64{}
	for _, count := range []int{few, many} {
		took, err := timed(func() error {
			return errors.Join(a.do("> runs/#.json", count), a.do("fs wait runs/done-#.json --timeout 2m", count))
		})
		if err != nil {
			return err
		}
		cost[count] = inMilliseconds(took) / float64(count)
	}
	result{
		what: fmt.Sprintf("a queue of %d jobs that do nothing: a job", many), unit: "ms",
		ours: cost[many], peerName: fmt.Sprintf("of %d,", few), peer: cost[few], atMost: onOne,
	}.print()
	return nil
}
