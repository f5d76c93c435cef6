// Holds replays the latest commits of repositories through builtin:landing-hold, each as one finished task, and prints
// how many it holds as a Markdown table. The reasons go to standard error.
//
//	go run ./cmd/dev/holds [-n COMMITS] [-bots] REPOSITORY CHECK [REPOSITORY CHECK]...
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
	bots := flag.Bool("bots", false, "count the commits of bots too, which for the most part update dependencies")
	if flag.Parse(); flag.NArg() == 0 || flag.NArg()%2 != 0 {
		log.Fatal("give each repository, and after it the script that would be its check")
	}
	fmt.Println("| repository | check | commits | held |\n|---|---|---|---|")
	for pair := range slices.Chunk(flag.Args(), 2) {
		all, held, err := replay(context.Background(), pair[0], pair[1], *count, *bots)
		if err != nil {
			log.Fatalf("%s: %v", pair[0], err)
		}
		fmt.Printf("| %s | `%s` | %d | %d (%.1f%%) |\n", pair[0], pair[1], all, held, 100*float64(held)/float64(all))
	}
}

func replay(ctx context.Context, dir, check string, count int, bots bool) (all, held int, err error) {
	repo, err := git.Open(ctx, dir, os.Environ())
	if err != nil {
		return 0, 0, err
	}
	commits, err := repo.Log(ctx, git.Range{Tips: []string{"HEAD"}, NoMerges: true, Limit: count})
	if err != nil {
		return 0, 0, err
	}
	quiet := slog.New(slog.DiscardHandler)
	db, err := score.Open(score.Options{Log: quiet})
	if err != nil {
		return 0, 0, err
	}
	defer db.Close()
	own, err := os.MkdirTemp("", "rt-holds")
	if err != nil {
		return 0, 0, err
	}
	defer os.RemoveAll(own)
	if err := os.WriteFile(own+"/replay.yaml", []byte(replayRule), 0o600); err != nil {
		return 0, 0, err
	}
	engine, err := rules.Prepare()(rules.Options{Score: db, Log: quiet, Dir: own, Agents: nobody{}, Queue: queue.StepJSON})
	if err != nil {
		return 0, 0, err
	}
	defer engine.Close()
	for _, commit := range slices.DeleteFunc(commits, func(c git.Logged) bool { return len(c.Parents) == 0 || !bots && strings.Contains(c.Author, "[bot]") }) {
		facts, err := risk.Find(ctx, repo, risk.Request{Base: commit.Parents[0], Tree: commit.Tree, Check: check})
		if err != nil {
			return 0, 0, err
		}
		reasons, err := judge(db, engine, commit.ID, facts)
		if err != nil {
			return 0, 0, err
		}
		if all++; len(reasons) > 0 {
			held++
			log.Printf("%.8s %.60s: %q", commit.ID, commit.Subject, reasons)
		}
	}
	return all, held, nil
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
