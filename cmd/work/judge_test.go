package work_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/work"
	"ragtime/cmd/work/check/risk"
	"ragtime/cmd/work/task"
)

// helpers are shell functions for the cases below. user runs a command in the user's checkout, and c commits a new file.
const helpers = `user() (cd ~/shop; eval "$*"); c() { echo $1 >$1; git add $1; git commit -qm "Add $1"; }; `

// Each case is run as a task and as work outside any. What is shown must be what lands, and only what should be is held.
func TestWorkIsItsAuthorsOwnOrIsHeld(t *testing.T) {
	const feature = "user 'git switch -qc feature; c theirs; git switch -q main'; "
	const nested = "user 'mkdir -p .git/info; echo sub >>.git/info/exclude'; git worktree add -qd sub; "
	for name, c := range map[string]struct {
		setup, script string
		shown, held   string
	}{
		"merged the target":   {script: "c own; user c later; git merge -q --no-edit main", shown: "own"},
		"merge not committed": {script: "c own; user c later; git merge -q --no-commit --no-ff main", shown: "own"},
		"rebased and reworded": {
			script: "c own; c more; user c later; git rebase -q main; GIT_SEQUENCE_EDITOR='sed -i.b 1s/pick/reword/' GIT_EDITOR='echo New >' git rebase -qi main", shown: "more own",
		},
		"amended and squashed":  {script: "c own; git commit -q --amend -m Better; c more; git reset -q --soft HEAD~2; git commit -qm All", shown: "more own"},
		"amended the target's":  {script: "user c later; git merge -q main; touch own; git add own; git commit -q --amend -m Mine", shown: "own"},
		"reflog expired":        {script: "c own; git reflog expire --expire=now --all; c more", shown: "more own"},
		"own side branch":       {script: "git switch -qc side; c own; git switch -q -; git merge -q side", shown: "own"},
		"backup branch":         {script: "c own; c more; git branch backup; git reset -q --soft HEAD~2; git commit -qm All", shown: "more own"},
		"dropped a commit":      {script: "c wrong; git reset -q --hard HEAD~; c own", shown: "own"},
		"stash applied":         {script: "echo two >file; touch new; git stash -qu; git stash apply -q", shown: "file new"},
		"the user's stash":      {script: "user 'echo two >file; git stash -q'; c own", shown: "own"},
		"reverted":              {script: "user c later; git merge -q main; git revert --no-edit HEAD", shown: "later"},
		"edited a later line":   {script: "user c later; git merge -q main; echo other >later", shown: "later"},
		"hard reset":            {script: "user c later; git reset -q --hard main; c own", shown: "own"},
		"on the target too":     {script: "c own; c more; user c own", shown: "more"},
		"taken from a worktree": {script: nested + "echo own >sub/own; cp sub/own .", shown: "own"},
		"setup's files":         {setup: "echo secret >token; echo set >>file", script: "echo own >own; git add -A; git commit -qm All", shown: "own"},
		"a setting of setup's":  {setup: "printf 'MODEL=large-model-20\\nKEY=k3y-of-the-shop\\n' >token", script: "echo large-model-20 KEY >own", shown: "own"},
		"a sample's key":        {setup: "echo KEY=your-key-here-123 >token", script: "user 'echo KEY=your-key-here-123 >sample; git add sample; git commit -qm Sample'; git merge -q main; cp sample own; echo >>own", shown: "own"},
		"a login's host":        {setup: "echo AUTH_URL=https://login-eu-west-1.test/ >token", script: "echo login-eu-west-1.test >own", shown: "own"},
		"setup's, only staged":  {setup: "echo secret >token", script: "echo own >own; git add -A", shown: "own"},

		"merged a branch":   {script: feature + "c own; git merge -q --no-edit feature", shown: "own theirs", held: "Add theirs"},
		"rebased onto one":  {script: feature + "c own; git rebase -q feature", shown: "own theirs", held: "Add theirs"},
		"merged, unlogged":  {script: feature + "c own; git merge -q --no-edit feature; git reflog expire --expire=now --all", shown: "own theirs", held: "Add theirs"},
		"amended the first": {script: "touch own; git add own; git commit -q --amend -m Mine", shown: "own", held: "no commit in common with main"},
		"picked a commit":   {script: feature + "c own; git cherry-pick feature", shown: "own theirs", held: "Add theirs"},
		"squashed by a rebase": {
			script: feature + "c own; git cherry-pick feature; GIT_SEQUENCE_EDITOR='sed -i.b 2s/pick/fixup/' git rebase -qi main", shown: "own theirs", held: "Add theirs",
		},
		"squashed through a conflict": {
			script: feature + `echo own >theirs; git add theirs; git commit -qm Own; ! git merge feature; git commit -qam Both
				! GIT_SEQUENCE_EDITOR="printf 'pick %s\nfixup %s\n' $(git rev-parse HEAD~) $(git rev-parse feature) >" git rebase -qi main
				echo both >theirs; git add theirs; GIT_EDITOR=true git rebase --continue`, shown: "theirs", held: "Add theirs",
		},
		"amended another's":   {script: feature + "git merge -q feature; touch own; git add own; git commit -q --amend -m Mine", shown: "own theirs", held: "Mine"},
		"dropped by the user": {script: "user c later; git merge -q main; user git reset -q --hard HEAD~; c own", shown: "later own", held: "Add later"},
		"soft reset":          {script: "c own; user c later; git reset -q --soft main; git commit -qm All", shown: "later own", held: "undoes, in later"},
		"mixed reset":         {script: "c own; user 'git rm -q file; git commit -qm Gone'; git reset -q main", shown: "file own", held: "undoes, in file"},
		"reset over one line": {script: "echo own >>file; user 'echo later >>file; git commit -qam Later'; git reset -q --soft main", shown: "file", held: "Later"},
		"merged as ours":      {script: "c own; user c later; git merge -q -s ours --no-edit main", shown: "later own", held: "Add later"},
		"stashed":             {script: "echo two >file; git stash -q; c own", shown: "own", held: "stash"},
		"stashed new files":   {script: "touch new; git stash -qu; c own", shown: "own", held: "stash"},
		"left on a branch":    {script: "git switch -qc side; c lost; git switch -q -; c own", shown: "own", held: `"Add lost" on the branch side`},
		"left in a worktree":  {script: nested + "(cd sub; c lost); c own", shown: "own", held: "nested worktree sub"},
		"edits in a worktree": {script: nested + "touch sub/lost; c own", shown: "own", held: "nested worktree sub"},
		"edited setup's":      {setup: "echo secret >token", script: "echo more >>token", shown: "token", held: "in token, what setup"},
		"edited beside setup": {setup: "echo secret >token; echo secret >>file", script: "echo more >>file", shown: "file", held: "in file, what setup"},
		"copied setup's":      {setup: "echo secret >token", script: "cp token token.bak", shown: "token.bak", held: "in token.bak, what setup"},
		"copied and changed":  {setup: "echo k3y-of-the-shop >token", script: "cp token old; echo more >>old", shown: "old", held: "in old, what setup"},
		"pasted a key":        {setup: `printf 'PORT=80\r\nAPI_KEY="k3y-of-the-shop"\r\n' >token`, script: "echo 'pay(k3y-of-the-shop)' >>file", shown: "file", held: "in file, what setup"},
		"pasted a password":   {setup: "printf 'A=1\nDB=pg://shop:k3y-of-the-shop@db/\n' >token", script: "echo pw: k3y-of-the-shop >db", shown: "db", held: "in db, what setup"},
		"pasted a DB_PASS":    {setup: `printf '\357\273\277DB_PASS=k3y-of-the-shop\r\n' >token`, script: "echo k3y-of-the-shop >db", shown: "db", held: "in db, what setup"},
		"pasted a header":     {setup: "echo Authorization: Bearer k3y-of-the-shop >token", script: "echo k3y-of-the-shop >db", shown: "db", held: "in db, what setup"},
		"pasted out of a URL": {setup: "echo AUTH_URL=https://me:k3y-of-the-shop@login/ >token", script: "echo k3y-of-the-shop >db", shown: "db", held: "in db, what setup"},
		"dumped a key":        {setup: "echo KEY=k3y-of-the-shop >token", script: `printf 'k3y-of-the-shop\0admin' >dump`, shown: "dump", held: "in dump, what setup"},
		"left on none":        {script: "b=$(git branch --show-current); git switch -qd; c lost; git switch -q $b; c own", shown: "own", held: "on no branch"},
	} {
		for _, id := range []string{"a", "land-ann"} {
			t.Run(name+"/"+id, func(t *testing.T) {
				w := newWorld(t, land{"branch": "main"})
				w.setup = c.setup
				ann := w.worker("ann")
				if id == "a" {
					ann.claim(id)
				}
				ann.sh(helpers + c.script)
				before := w.Sh("shop", "git rev-parse main")
				look := w.shows("ann", c.shown)
				shown := strings.Join(look.Held, "; ")
				_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "ann"})
				if held, ok := errors.AsType[*work.HeldError](err); ok && c.held != "" {
					w.contains(shown, c.held)
					w.contains(strings.Join(held.Reasons, "; "), shown)
					w.is("git rev-parse main", before)
					w.shows(id, c.shown)
					_, err = w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: id, Anyway: true})
				} else if c.held+shown != "" {
					t.Fatalf("it should be held for %q, is shown as held for %q, and landing it gave %v", c.held, shown, err)
				}
				w.must(err)
				w.settles(id, task.Done)
				w.is("git diff --name-only --no-renames "+before+" main", c.shown)
				w.hasWording(look, "", id)
				if c.setup != "" {
					ann.claim("next")
					ann.sh("test -e token")
				}
			})
		}
	}
}

// hasWording compares the message of main's last commit with what a look said of it.
func (w *world) hasWording(look work.Revision, title, id string) {
	w.T.Helper()
	subject, words := look.Wording(title)
	w.is("git log -1 --format=%B main", strings.Join(strings.Fields(subject+" "+words+" Ragtime-Task: "+id), " "))
}

func TestALookShowsTheAuthorsSubjectWhenTheHumanChoosesAnother(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.worker("ann").sh(helpers + "c own; c more")
	look := w.shows("ann", "more own")
	_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "ann", Title: "Add both", Shown: &look})
	w.must(err)
	w.settles("land-ann", task.Done)
	w.is("git log -1 --format=%B main", "Add both Add own Add more Ragtime-Task: land-ann")
	w.hasWording(look, "Add both", "land-ann")
}

func TestWhatItStartedFromIsNotItsWork(t *testing.T) {
	for script, held := range map[string]string{
		"c own": "",
		"c own; user 'git switch -q main; c later'; git merge -q --no-edit main": "",
		"c own; user 'git switch -q main; c later'; git rebase -q main":          "Add unfinished",
		"c own; git reset -q --soft main; git commit -qm All":                    "Add unfinished",
	} {
		t.Run(script, func(t *testing.T) {
			w := newWorld(t, land{"branch": "main"})
			w.Sh("shop", helpers+"git switch -qc feature; c unfinished")
			w.worker("ann").sh(helpers + script)
			if held != "" {
				w.contains(strings.Join(w.shows("ann", "own unfinished").Held, ""), held)
				return
			}
			w.shows("ann", "own")
			w.lands("ann")
			w.is("git diff --name-only main~ main", "own")
		})
	}
}

func TestWorkThatNeedsTheCommitsItStartedFromWaitsForThem(t *testing.T) {
	start := func(t *testing.T, script string) *world {
		w := newWorld(t, land{"branch": "main"})
		w.Sh("shop", helpers+"git switch -qc feature; c unfinished")
		w.worker("ann").sh(helpers + "user git switch -q main; " + script)
		return w
	}
	for _, catchUp := range []string{"git merge -q feature", "c later; git cherry-pick feature"} {
		t.Run(catchUp, func(t *testing.T) {
			w := start(t, "echo more >>unfinished")
			w.contains(strings.Join(w.shows("ann", "unfinished").Held, ""), "Add unfinished")
			_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "ann"})
			w.refused(err, "conflicts with main until that has the commits that it started from")
			w.Sh("shop", helpers+catchUp)
			w.until("land-ann", "done", func(t task.Task) bool { return t.State == task.Done })
			w.is("git diff --numstat main~ main", "1 0 unfinished")
		})
	}
	for script, shown := range map[string]string{ // no push would settle these
		"echo more >>unfinished; user git branch -qD feature":            "unfinished",
		"echo own >file; user 'echo later >file; git commit -qam Later'": "file",
	} {
		t.Run(script, func(t *testing.T) {
			if held := start(t, script).shows("ann", shown).Held; len(held) > 0 {
				t.Fatalf("it is held for %q", held)
			}
		})
	}
}

// lands has the human land some work, and returns its task when that is done.
func (w *world) lands(name string) task.Task {
	w.T.Helper()
	id, err := w.landing.Land(w.T.Context(), w.user(), work.LandRequest{Name: name})
	w.must(err)
	return w.settles(id, task.Done)
}

func TestAHoldOutlastsItsWorktreeAndEndsWhenTheTargetHasTheCommits(t *testing.T) {
	for _, catchUp := range []string{"git merge -q feature", "c later; git cherry-pick feature", "git merge -q --squash feature; git commit -qm Squash"} {
		t.Run(catchUp, func(t *testing.T) {
			w := newWorld(t, land{"branch": "main"})
			ann, bob := w.worker("ann"), w.worker("bob")
			ann.claim("a")
			ann.sh(helpers + "user 'git switch -qc feature; c theirs; git switch -q main'; c own; git merge -q --no-edit feature")
			w.must(w.move(ann.actor, "a", "tasks/pending"))
			bob.does("a", helpers+"c more")
			if held := strings.Join(w.settles("a", task.Review).Held, ""); !strings.Contains(held, "Add theirs") || strings.Contains(held, "Add own") {
				t.Fatalf("it is held for %q", held)
			}
			w.Sh("shop", helpers+catchUp)
			w.until("a", "done", func(t task.Task) bool { return t.State == task.Done })
			w.is("git diff --name-only main~ main", "more own")
		})
	}
}

func TestWorkThatWasSquashedElsewhereIsNoLongerShown(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.Sh("shop", "seq 20 >file; git commit -qam Lines")
	ann := w.worker("ann")
	ann.sh("sed -i.b s/^2$/two/ file; rm file.b; git commit -qam Two")
	w.Sh("shop", "git merge -q --squash rt/ann; git commit -qm Squash; sed -i.b s/^10$/ten/ file; rm file.b; git commit -qam Ten")
	w.shows("ann", "")
	ann.sh("echo end >>file")
	r := w.shows("ann", "file")
	w.is("git diff --numstat "+r.Base+" "+r.Tree, "1 0 file")
	w.lands("ann")
	w.is("grep '[a-z]' file", "two ten end")
}

func TestItsWordsAreKeptAndNotRepeated(t *testing.T) {
	w := newWorld(t, land{})
	ann := w.worker("ann")
	ann.sh(`touch a; git add .; git commit -qm 'Add a' -m 'It was missing.' -m 'Fixes: #1'; touch b; git add .; git commit -qm 'Add b' -m 'Fixes: #1
Reviewed-by: Bo'`)
	w.lands("ann")
	w.is("git log -1 --format=%s%n%b", "Add a It was missing. Add b Fixes: #1 Reviewed-by: Bo Ragtime-Task: land-ann")
	w.is("git log -1 --format='%(trailers:keyonly)'", "Fixes Reviewed-by Ragtime-Task")
	for _, script := range []string{"echo 1 >a", "echo 2 >a", "echo 3 >a; git commit -qam 'Add a'"} {
		ann.sh(script)
		w.lands("ann")
	}
	ann.does("t", "touch t")
	w.settles("t", task.Done)
	ann.does("t", "touch u")
	w.settles("t", task.Done)
	w.is("git log --format=%s main rt/landed | sort | uniq -d", "")
}

func TestALongTitleIsCutAtAWordAndKeptInTheBody(t *testing.T) {
	title := strings.Repeat("größe ", 20) + "end"
	subject, body, _ := strings.Cut(work.Message(task.Task{ID: "a", Title: title}), "\n\n")
	if len([]rune(subject)) > 72 || !strings.HasSuffix(subject, "größe…") || !strings.HasPrefix(body, title) {
		t.Errorf("it is %q, then %q", subject, body)
	}
}

func TestWorkWhoseStartingBranchIsGoneLandsWhereTheUserIs(t *testing.T) {
	w := newWorld(t, land{})
	w.Sh("shop", helpers+"git switch -qc feature; c merged")
	w.worker("ann").sh("touch own")
	w.Sh("shop", "git switch -q main; git merge -q feature; git branch -qd feature")
	w.contains(w.lands("ann").LandedOn, "main")
	w.has("main", "file merged own")
}

func TestATaskThatIsFinishedWithoutAClaimTakesItsAuthorsChangesToReview(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann := w.worker("ann")
	for _, id := range []string{"moot", "a"} {
		w.must(w.move(human, id, "tasks/pending"))
	}
	ann.finish("moot")
	w.settles("moot", task.Done)
	ann.sh("touch own")
	ann.finish("a")
	w.contains(cmp.Or(w.settles("a", task.Review).Held...), "without a claim")
	w.must(w.move(human, "a", "tasks/done"))
	w.settles("a", task.Done)
	w.has("main", "file own")
	w.shows("ann", "")
}

func TestWhatIsDoneForAReturnedTaskWithoutAClaimIsNotLeftBehind(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann, bob := w.worker("ann"), w.worker("bob")
	for _, id := range []string{"b", "a"} {
		ann.claim(id)
		ann.sh("touch " + id)
		w.must(w.move(ann.actor, id, "tasks/pending"))
	}
	ann.sh("touch late")
	ann.finish("a")
	w.settles("a", task.Done)
	w.has("main", "a file late")
	bob.sh("touch other")
	bob.finish("b")
	w.contains(cmp.Or(w.settles("b", task.Review).Held...), "agents/bob")
}

func TestANameThatCouldMeanTwoIsAnError(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.worker("fix").sh("touch of-agent")
	bob := w.worker("bob")
	bob.claim("fix")
	bob.sh("touch of-task")
	_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "fix"})
	w.refused(err, "agents/fix or tasks/fix")
	w.shows("agents/fix", "of-agent")
	w.shows("tasks/fix", "of-task")
}

func TestOnlyTrustedSettingsCount(t *testing.T) {
	w := newWorld(t, nil)
	root, ann := w.project.Root, w.worker("ann")
	w.must(w.landing.Project(root).UseFile("", work.Settings{}))
	trust := func() {
		w.must(errors.Join(w.rules.Trust(root, w.rules.Inspect(root).Digest), w.landing.FollowTrust()))
	}
	ann.claim("a")
	w.Sh("shop", "mkdir .ragtime; echo 'land: {branch: main, review: true}' >.ragtime/team.yaml")
	ann.sh("touch a")
	ann.finish("a")
	w.contains(cmp.Or(w.settles("a", task.Review).Held...), "rt trust")
	_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "a", Anyway: true})
	w.refused(err, "rt trust")

	trust()
	w.until("a", "no longer held", func(t task.Task) bool { return t.Held == nil })
	w.settles("a", task.Review)
	w.Sh("shop", "echo 'land: {branch: elsewhere}' >.ragtime/team.yaml")
	w.contains(w.lands("a").LandedOn, "main")
}

func TestTheQueueWaitsWhileOnlyTheTargetHasTheSettings(t *testing.T) {
	w := newWorld(t, nil)
	w.Sh("shop", "git switch -qc rt/landed; mkdir .ragtime; echo 'land: {check: make}' >.ragtime/team.yaml; git add .; git commit -qm Team; git switch -q main")
	w.must(w.landing.Project(w.project.Root).UseFile("", work.Settings{}))
	w.worker("ann").does("a", "touch own")
	w.delayed("a", "rt/landed has a .ragtime/team.yaml that says how work lands")
}

func TestAKeyInATasksNotesHoldsTheWork(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.landing.Facts = risk.Measure
	ann := w.worker("ann")
	w.must(w.score.WriteFile(ann.actor, "tasks/active/a.json", fmt.Appendf(nil, `{"notes": "I tried it with ghp_%036d"}`, 0)))
	ann.sh("touch own")
	ann.finish("a")
	w.contains(strings.Join(w.settles("a", task.Review).Held, ""), "its title or notes")
}

func TestAKeyInAMessageOfTheAuthorsHoldsTheWork(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.landing.Facts = risk.Measure
	ann := w.worker("ann")
	const commit = `touch $name; git add $name; git commit -qm "Add $name" -m "With $(printf ghp_%036d 0)"`
	ann.claim("a")
	w.Sh("shop", "name=users; "+commit)
	own := ann.sh("git merge -q main; name=own; " + commit + "; git rev-parse --short=7 HEAD")
	ann.finish("a")
	if held := w.settles("a", task.Review).Held; len(held) != 1 || !strings.HasSuffix(held[0], ": the message of "+own+" (see `git show -s "+own+"`)") {
		t.Errorf("it is held for %q", held)
	}
	_, words := w.shows("a", "own").Wording("")
	w.contains(words, "Add own\n\nWith ghp_")
}
