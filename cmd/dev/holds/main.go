// Holds replays the latest commits of repositories through builtin:landing-hold, each as one finished task, and prints
// how many it holds as a Markdown table. The reasons go to standard error.
//
//	go run ./cmd/dev/holds [-n COMMITS] REPOSITORY CHECK [REPOSITORY CHECK]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"slices"
	"strings"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/check/risk"
	"ragtime/cmd/work/queue"
	"ragtime/cmd/work/task"
	"ragtime/rules"
	"ragtime/rules/jobs"
	"ragtime/rules/lib"
	"ragtime/score"
)

// replayRule makes a task that is being saved, by a job of the same id.
const replayRule = `name: replay
match: {event: command, command: replay}
actions:
  - type: starlark
    script: |
      db.table("tasks").upsert(event.args["id"], {"state": "inbox", "project": "/shop", "landing": {"step": "saving", "job": event.args["id"]}})
`

// nobody is a server with no sessions.
type nobody struct{ lib.Agents }

func (nobody) List() []lib.Session { return nil }

func (nobody) Get(string) (lib.Session, bool) { return lib.Session{}, false }

func main() {
	log.SetFlags(0)
	count := flag.Int("n", 300, "how many commits of each, merges apart")
	if flag.Parse(); flag.NArg() == 0 || flag.NArg()%2 != 0 {
		log.Fatal("give each repository, and after it the script that would be its check")
	}
	fmt.Println("| repository | check | held | held, with bots' commits left out |\n|---|---|---|---|")
	var all, people share
	for pair := range slices.Chunk(flag.Args(), 2) {
		var its, itsPeople share
		err := replay(context.Background(), pair[0], pair[1], *count, func(commit git.Logged, held bool) {
			its, all = its.with(held), all.with(held)
			if !strings.Contains(commit.Author, "[bot]") {
				itsPeople, people = itsPeople.with(held), people.with(held)
			}
		})
		if err != nil {
			log.Fatalf("%s: %v", pair[0], err)
		}
		fmt.Printf("| %s | `%s` | %v | %v |\n", pair[0], pair[1], its, itsPeople)
	}
	fmt.Printf("| all | | %v | %v |\n", all, people)
}

// A share counts commits.
type share struct{ held, of int }

func (s share) with(held bool) share {
	if s.of++; held {
		s.held++
	}
	return s
}

func (s share) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.held, s.of, 100*float64(s.held)/float64(max(s.of, 1)))
}

func replay(ctx context.Context, dir, check string, count int, judged func(commit git.Logged, held bool)) error {
	repo, err := git.Open(ctx, dir, os.Environ())
	if err != nil {
		return err
	}
	commits, err := repo.Log(ctx, git.Range{Tips: []string{"HEAD"}, NoMerges: true, Limit: count})
	if err != nil {
		return err
	}
	quiet := slog.New(slog.DiscardHandler)
	db, err := score.Open(score.Options{Log: quiet})
	if err != nil {
		return err
	}
	defer db.Close()
	own, err := os.MkdirTemp("", "rt-holds")
	if err != nil {
		return err
	}
	defer os.RemoveAll(own)
	if err := os.WriteFile(own+"/replay.yaml", []byte(replayRule), 0o600); err != nil {
		return err
	}
	engine, err := rules.Prepare()(rules.Options{Score: db, Log: quiet, Dir: own, Agents: nobody{}, Queue: queue.StepJSON})
	if err != nil {
		return err
	}
	defer engine.Close()
	for _, commit := range slices.DeleteFunc(commits, func(c git.Logged) bool { return len(c.Parents) == 0 }) {
		change, err := diff.ReadChange(ctx, repo, commit.Parents[0], commit.Tree)
		if err != nil {
			return err
		}
		facts, err := risk.Find(ctx, change, risk.Request{Check: check})
		if err != nil {
			return err
		}
		reasons, err := judge(db, engine, commit.ID, facts)
		if err != nil {
			return err
		}
		if judged(commit, len(reasons) > 0); len(reasons) > 0 {
			log.Printf("%.8s %.60s: %q", commit.ID, commit.Subject, reasons)
		}
	}
	return nil
}

// judge tells the rules that a task has been saved with these facts, and returns why they hold it.
func judge(db *score.Score, engine *rules.Engine, id string, facts risk.Facts) ([]any, error) {
	if _, err := engine.Fire(task.Command(task.Ragtime, "/shop", "replay", score.Object{"id": id})); err != nil {
		return nil, err
	}
	_, err := engine.Fire(jobs.ExitEvent(score.Effect{}, jobs.Result{
		ID: id, Outcome: jobs.OK, Spec: jobs.Spec{Queue: "worktree/shop", Data: score.Object{"id": id}},
		Value: score.Object{"facts": facts, "branch": id, "commit": id, "diffstat": score.Object{}},
	}))
	record, unread := db.Get(score.Key{Table: task.Table, ID: id})
	if err := errors.Join(err, unread); err != nil {
		return nil, err
	}
	landing, _ := record.Data["landing"].(map[string]any)
	reasons, judged := landing["risks"].([]any)
	if !judged {
		return nil, fmt.Errorf("the rule did not judge %s", id)
	}
	return reasons, nil
}
