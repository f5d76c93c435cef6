package work_test

import (
	"bytes"

	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
)

// In each history an agent and a user run random git commands, and the agent's work is landed a few times while the disk,
// a filter or a lock may fail. No two lines are the same, and each says who wrote it: A for the agent, U for the user and
// S for setup. So the oracle needs only git and sets of lines. SEEDS=1000 runs more histories, and SEEDS=500-599 those.
func TestRandomHistories(t *testing.T) {
	first, last := 0, 7
	if n, _ := fmt.Sscanf(os.Getenv("SEEDS"), "%d-%d", &first, &last); n == 1 {
		first, last = 0, first-1
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newHistory(t, uint64(seed)).run() })
	}
}

func (h *history) run() {
	for round := 0; round < 3 && h.round(); round++ {
	}
}

type history struct {
	*world
	random *rand.Rand
	agent  *worker
	tasks  bool   // the agent claims tasks, and does not work on its own branch
	open   string // the task that it has
	count  int    // makes names and lines unique
	landed lines  // all that were ever on main by a landing
	story  []string
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{world: newWorld(t, land{"branch": "main"}), random: rand.New(rand.NewPCG(seed, 0)), landed: lines{}}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + strings.Join(h.story, "\n"))
		}
	})
	if seed%4 == 0 { // only these histories have a disk that can fill
		if h.Sh(".", "mv shop moved; mkdir shop; mount -t tmpfs -o size=8m none shop 2>/dev/null && cp -a moved/. shop && echo small || :") != "small" {
			need.Missing(t, "root, to make a small disk")
		}
		t.Cleanup(func() { h.Sh(".", "umount -l shop") })
	}
	h.Sh("shop", `n=0; mkdir d; for f in file a b d/c d/e x.f; do for i in 1 2 3 4 5 6 7 8 9; do n=$((n+1)); echo U0$n; done >$f; done
		echo '*.log' >.gitignore; echo '*.f filter=f' >.gitattributes; git add .; git commit -qm start; git switch -qc draft
		echo U099 >drafted; git add .; git commit -qm draft; git switch -q main; touch ~/meant ~/mixed
		git config filter.f.smudge '[ ! -e ~/fault ] || . ~/fault; cat'; git config filter.f.clean cat; git config filter.f.required true`)
	h.setup, h.tasks = "echo S1 >token; echo S2 >token.log", h.random.IntN(2) == 0
	h.agent = h.worker("ann")
	return h
}

// tools are for the scripts of both. ~/meant gets the lines that the agent takes out on purpose, and ~/mixed those that
// sets cannot follow: of a file in conflict, or of one that was renamed from before the commit that brought it.
const tools = `
put() { [ ! -L $1 ] && [ ! -d $1 ] && mkdir -p $(dirname $1) && touch $1 && awk -v at=$2 -v line=$3 'NR == at {print line; done = 1} {print} END {if (!done) print line}' $1 >~/next && cat ~/next >$1; }
drop() { [ -f $1 ] && [ ! -L $1 ] && sed -n $2p $1 >>$log && sed $2d $1 >~/next && cat ~/next >$1; }
remove() { [ ! -f $1 ] || cat $1 >>$log; rm -f $1; }
commit() { git commit -q -m "Subject $1" -m "Body-$1" $2; }
settle() { for f in $(git diff --name-only --diff-filter=U; git grep -l '^<<<<<<<'); do cat $f >>~/mixed; grep -v '^[<=>]\{7\}' $f >~/next; cat ~/next >$f; git add $f; done; }
undo() { git diff HEAD~ HEAD >>$log; git revert --no-edit HEAD || git revert --abort; }
export GIT_EDITOR=:
`

// In a step, FILE and AT are random, and LINE is new.
var (
	edits      = []string{"put FILE AT LINE", "put FILE AT LINE", "put new-LINE 1 LINE", "drop FILE AT", "drop FILE 3; put FILE 3 LINE"}
	agentSteps = slices.Concat(edits, edits, []string{
		"remove FILE", "chmod +x FILE", "[ -f b ] && remove b && put b/inner 1 LINE", "ln -s a link-LINE", "cat d/e >>$log; git mv d/e renamed-LINE", "put ignored.log 1 LINE",
		"git add -A", "git add -A; commit LINE", "git add -A; commit LINE", "put FILE AT LINE; commit LINE -a", "git add -f token.log; commit LINE",
		"put FILE AT LINE; git add -A; commit LINE --amend", "undo",
		"git stash -m agent", "git stash -u -m agent", "git stash list -1 | grep agent && { git stash pop || { settle; git stash drop; }; }",
		"git switch -c side-LINE", "git switch -", "git switch --detach", "git switch $own", "git switch -c side-LINE; put FILE AT LINE; commit LINE -a; git switch -",
		"git merge --no-edit main || git merge --abort", "git merge --no-edit main || { settle; commit LINE; }", "git merge --no-commit --no-ff main || settle",
		"git rebase main || git rebase --abort", "git rebase --autostash main || git rebase --abort; settle",
		"git reset --soft main", "git reset main", "git reset --soft HEAD~", "git reset --hard", "git reset --hard main", "git reset --soft $(git merge-base HEAD main); commit LINE",
		"git merge --no-edit draft || git merge --abort", "git rebase draft || git rebase --abort", "git cherry-pick main..draft || git cherry-pick --abort",
		"git merge --no-edit draft || git merge --abort; git reset --soft main", "git merge --no-edit draft || git merge --abort; git reset --hard ORIG_HEAD",
	})
	userSteps = slices.Concat(edits, []string{
		"put FILE AT LINE; commit LINE -a", "put FILE AT LINE; commit LINE -a", "put new-LINE 1 LINE; git add new-LINE; commit LINE", "drop FILE AT; commit LINE -a",
		"put FILE AT LINE; git add -u", "remove FILE", "touch -c FILE", "put mine.log 1 LINE", "git stash", "git gc -q --prune=now",
		"git switch draft && { put FILE AT LINE; commit LINE -a; }; git switch main", "git switch draft && { put new-LINE 1 LINE; git add new-LINE; commit LINE; }; git switch main",
		"git merge --no-edit draft || git merge --abort", "git switch -c other-LINE", "git switch main", "git switch main",
		"git log -1 --format=%s | grep 'Subject U' && git reset --keep HEAD~", "git log -1 --format=%s | grep 'Subject U' && put FILE AT LINE && commit LINE '-a --amend'",
	})
)

// A fault begins just before a landing, and ends if that has to wait.
var faults = []struct{ begin, end string }{
	{}, {}, {}, {},
	{"echo 'exit 1' >~/fault", "rm ~/fault"},
	{"touch .git/index.lock", "rm .git/index.lock"},
	{"[ -d .git/reftable ] || touch .git/refs/heads/main.lock", "rm -f .git/refs/heads/main.lock"},
	{`echo '(cd ~/shop; env -i HOME=$HOME PATH=$PATH git switch -c racer-$$) </dev/null >/dev/null 2>&1' >~/fault`, "rm ~/fault"},
	{`echo '[ ! -d ~/moved ] || [ ! -e ~/shop/.git/index.lock ] || cat /dev/zero >~/shop/.git/filler 2>/dev/null' >~/fault`, "rm -f ~/fault .git/filler"},
}

func pick[T any](h *history, among []T) T { return among[h.random.IntN(len(among))] }

func (h *history) note(format string, args ...any) {
	h.story = append(h.story, fmt.Sprintf(format, args...))
}

// play runs steps of both in one shell, which is most of what a step costs. Any may fail, as it would for them.
func (h *history) play() {
	own := "rt/ann"
	if h.open != "" {
		own = work.BranchOf(h.open)
	}
	script := tools + "own=" + own + "; cd ~/shop.worktrees/ann; settle\n"
	for range 3 + h.random.IntN(10) {
		who, step := "A", "cd ~/shop.worktrees/ann; log=~/meant; "
		what := pick(h, agentSteps)
		if h.random.IntN(5) < 2 {
			who, step, what = "U", "cd ~/shop; log=/dev/null; ", pick(h, userSteps)
		}
		h.count++
		what = strings.NewReplacer("FILE", pick(h, []string{"a", "a", "b", "d/c", "x.f", "x.f"}), " AT", fmt.Sprint(" ", 1+h.random.IntN(11)), "LINE", fmt.Sprint(who, h.count)).Replace(what)
		h.note("%s: %s", who, what)
		script += step + what + "\n"
	}
	h.Sh(".", "set +e; exec >/dev/null 2>&1\n"+script+":")
}

// round lets both work, lands the result, and reports whether the history can go on.
func (h *history) round() bool {
	if h.tasks && h.open == "" {
		h.open = fmt.Sprint("t", h.count)
		h.agent.claim(h.open)
		h.until(h.open, "started", func(t task.Task) bool { return !t.Busy() })
	}
	h.play()
	name := work.OfAgent + "ann"
	if h.open != "" {
		name = work.OfTask + h.open
	}
	before := h.observe()
	shown := h.look(name)
	h.note("shown: +%s -%s, held for %q", shown.added, shown.removed, shown.held)
	h.expect(h.Sh("shop", "git count-objects") == before.objects, "looking has stored something in the repository")
	h.expect(!strings.Contains(shown.added.String(), "S"), "what setup wrote is shown")

	fault := pick(h, faults)
	h.note("fault: %s", fault.begin)
	h.Sh("shop", fault.begin)
	id, err := h.landing.Land(h.T.Context(), h.user(), work.LandRequest{Name: name})
	_, held := errors.AsType[*work.HeldError](err)
	if held {
		h.expect(len(shown.held) > 0, "it is held, which was not shown: %v", err)
		h.expect(h.Sh("shop", "git rev-parse main") == before.tip, "held work has moved main")
		id, err = h.landing.Land(h.T.Context(), h.user(), work.LandRequest{Name: work.OfTask + id, Anyway: true})
	}
	if err != nil {
		h.note("refused: %v", err)
		h.expect(shown.patch == "" || strings.Contains(err.Error(), "half done"), "work that was shown is refused")
		h.Sh("shop", fault.end)
		h.expectUntouched(before)
		return true
	}

	waits := func(t task.Task) bool { return t.State == task.Queued || t.State == task.Checking }
	t := h.until(id, "at rest or delayed", func(t task.Task) bool { return !t.Busy() && (!waits(t) || t.Delay != "") })
	if waits(t) {
		h.note("delayed: %s", t.Delay)
		// The queue may be trying again, so the checkout is at rest only now and then.
		h.eventually("the checkout as it was", func() bool { return h.checkout() == before.checkout })
		h.expect(fault.begin != "" || before.dirty, "it waits for a clean checkout")
	}
	h.Sh("shop", fault.end)
	for cleared := false; waits(t); {
		if inTheWay := regexp.MustCompile("your own|you have deleted").MatchString(t.Delay); inTheWay && !cleared {
			h.eventually("a stash", func() bool { return h.Sh("shop", "git stash -qa 2>/dev/null && echo done || :") == "done" })
			cleared, before.edits, before.staged = true, change{}, change{}
		}
		h.declare(land{"branch": "main"}) // it has the queue try again
		was := t.Delay
		t = h.until(id, "on its way", func(t task.Task) bool { return !t.Busy() && (!waits(t) || t.Delay != was && t.Delay != "") })
	}
	h.note("%s is %s %+v", id, t.State, t.Returned)
	if t.State != task.Done {
		h.expect(t.Returned != nil, "it has neither landed nor gone back")
		h.expect(h.Sh("shop", "git rev-parse main") == before.tip, "work that went back has moved main")
		h.open = id
		return t.State == task.Active
	}
	h.open = ""
	h.expectLanded(before, shown)
	if !held {
		h.expectOnlyItsOwn(before, shown)
	}
	return !held // what was approved may have mixed up whose lines are whose
}

func (h *history) expect(holds bool, format string, args ...any) {
	h.T.Helper()
	if !holds {
		h.T.Fatalf(format, args...)
	}
}

// lines is a set of those that the history has written.
type lines map[string]bool

var linePattern = regexp.MustCompile(`(?m)^[-+ ]?([AUS]\d+)$`)

func linesIn(text string) lines {
	found := lines{}
	for _, match := range linePattern.FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return found
}

func (l lines) without(others ...lines) lines {
	rest := lines{}
	for line := range l {
		if !slices.ContainsFunc(others, func(other lines) bool { return other[line] }) {
			rest[line] = true
		}
	}
	return rest
}

func (l lines) by(author string) lines {
	return linesIn(strings.Join(slices.DeleteFunc(strings.Fields(l.String()), func(line string) bool { return line[:1] != author }), "\n"))
}

func (l lines) String() string { return strings.Join(slices.Sorted(maps.Keys(l)), " ") }

// A change is the lines that a patch adds and removes, but for those that it only moves.
type change struct{ added, removed lines }

func changeIn(patch string) change {
	signed := func(sign string) lines {
		return linesIn(strings.Join(regexp.MustCompile(`(?m)^[`+sign+`]\w+$`).FindAllString(patch, -1), "\n"))
	}
	return change{signed("+").without(signed("-")), signed("-").without(signed("+"))}
}

type shown struct {
	change
	patch string
	held  []string
}

// look takes the human's look at the work, as rt diff and the review do.
func (h *history) look(name string) (s shown) {
	found, err := h.landing.Resolve(h.T.Context(), h.user(), name)
	h.must(err)
	found, err = found.StoringIn(h.Dir + "/looks")
	h.must(err)
	r, err := found.Examine(h.T.Context())
	h.must(err)
	var patch bytes.Buffer
	h.must(r.Repo.Diff(h.T.Context(), &patch, r.Base, r.Tree, "--patch", "--binary"))
	return shown{changeIn(patch.String()), patch.String(), r.Held}
}

// observed is what plain git and the files say before a landing.
type observed struct {
	tip, checkout, objects string
	dirty                  bool
	onMain, inWorktree     lines
	edits, staged          change // the user's
	aside                  lines  // the agent's, in its stashes and on its other branches
	bodies                 []string
}

const (
	checkoutState = `git rev-parse HEAD main; git ls-files --stage; find . -name .git -prune -o -type f -exec cksum {} + -o -type l -print -o -type f -perm -100 -print | sort`
	usersEdits    = `export GIT_OPTIONAL_LOCKS=0; git diff HEAD; git ls-files -o | xargs -r sed s/^/+/ 2>/dev/null || :; echo ====; git diff --cached`
)

func (h *history) checkout() string { return h.Sh("shop", "set +e; exec 2>&1; "+checkoutState+"; :") }

func (h *history) observe() observed {
	parts := strings.Split(h.Sh("shop", `git rev-parse main; echo ====; git count-objects; echo ====; git grep -h '' main; echo ====; `+usersEdits+`; echo ====
		cd ~/shop.worktrees/ann; git ls-files -co --exclude-standard | xargs sh -c 'for f; do [ -L $f ] || [ ! -f $f ] || cat $f; done' -; echo ====
		for s in $(git stash list --format='%H %gs' | grep ': agent' | cut -c1-40); do git stash show -pu $s; done
		git log -p --no-merges --format= --branches='side-*' --not main HEAD; echo ====
		git log --format=%b --no-merges HEAD --not main draft | grep Body-A || :`)+"\n", "====\n")
	return observed{
		tip: strings.TrimSpace(parts[0]), objects: strings.TrimSpace(parts[1]), onMain: linesIn(parts[2]), checkout: h.checkout(),
		dirty: parts[3]+parts[4] != "", edits: changeIn(parts[3]), staged: changeIn(parts[4]),
		inWorktree: linesIn(parts[5]), aside: changeIn(parts[6]).added.by("A"), bodies: strings.Fields(parts[7]),
	}
}

func (h *history) expectUntouched(before observed) {
	now := h.checkout()
	h.expect(now == before.checkout, "the user's checkout went from\n%s\nto\n%s", before.checkout, now)
}

// expectLanded compares what was shown with a fresh clone, and with the user's checkout.
func (h *history) expectLanded(before observed, s shown) {
	h.must(os.WriteFile(h.Dir+"/shown", []byte(s.patch), 0o600))
	parts := strings.Split(h.Sh(".", `rm -rf clone; git clone -q --no-local -b main --single-branch shop clone; cd clone; git grep -h ''; echo ====
		git grep -h '' -- 'renamed-*' d/e | sort | uniq -d >>~/mixed
		git log --format=%B `+before.tip+`..; echo ====; git rev-list --count `+before.tip+`..; echo ====
		git read-tree `+before.tip+`; if git apply --cached ~/shown 2>/dev/null; then git diff --cached --stat main; fi; echo ====
		cd ~/shop; find . -name '*.lock' -o -name '*.rt-*' -o -path './.git/ragtime-move/*' | grep -v packed-refs || :; echo ====; `+usersEdits)+"\n", "====\n")
	cloned, message := linesIn(parts[0]), parts[1]
	gained, lost := cloned.without(before.onMain), before.onMain.without(cloned)
	h.note("landed: +%s -%s", gained, lost)
	mixed := linesIn(h.Sh(".", "cat mixed"))
	h.expect(gained.without(mixed).String() == s.added.without(mixed).String() && lost.without(mixed).String() == s.removed.without(mixed).String(), "that is not what was shown:\n%s", s.patch)
	h.expect(parts[3] == "", "the patch that was shown gives other files:\n%s", parts[3])
	h.expect(parts[2] == "1\n" || parts[2] == "0\n" && s.patch == "", "it has landed as %s commits", parts[2])
	missing := before.inWorktree.by("A").without(cloned, h.landed, linesIn(h.Sh("shop.worktrees/ann", "cat ignored.log 2>/dev/null || :")))
	h.expect(len(missing) == 0, "the agent's %s has not landed", missing)
	maps.Copy(h.landed, gained)

	h.expect(parts[4] == "", "the landing has left %s", parts[4])
	for i, was := range []change{before.edits, before.staged} {
		now := changeIn(parts[5+i])
		h.expect(now.added.String() == was.added.String() && now.removed.without(lost).String() == was.removed.without(lost).String(),
			"the user's own changes went from %v to %v", was, now)
	}
	for _, body := range before.bodies {
		said := h.landed[body]
		h.landed[body] = true
		h.expect(said || parts[2] == "0\n" || slices.Contains(strings.Fields(message), body), "%s is not in the message:\n%s", body, message)
	}
}

// expectOnlyItsOwn is for work that has landed with nobody asked.
func (h *history) expectOnlyItsOwn(before observed, s shown) {
	h.expect(len(s.held) == 0, "it was shown as held")
	meant, mixed := linesIn(h.Sh(".", "cat meant")), linesIn(h.Sh(".", "cat mixed"))
	others := s.added.by("U").without(meant, mixed)
	h.expect(len(others) == 0, "the user's %s has landed as the agent's", others)
	undone := s.removed.without(meant, mixed)
	h.expect(len(undone) == 0, "%s is undone by accident", undone)
	left := before.aside.without(h.landed, meant, mixed)
	h.expect(len(left) == 0, "%s is left behind in silence", left)
}

func TestHistoriesThatASearchHasFound(t *testing.T) {
	for what, seed := range map[string]uint64{
		"a stash on the commit that uncommitted work has landed from":        3962,
		"an amend of someone else's commit":                                  10035,
		"a provided file in a commit that was left on a branch":              10354,
		"an amend of someone else's commit, left on a branch":                11362,
		"a reset to before its beginning, and then to a main that has moved": 11852,
		"an amend of someone else's commit, and then a squash":               14001,
	} {
		t.Run(what, func(t *testing.T) { newHistory(t, seed).run() })
	}
}

// These are histories that a search has found, cut short.
func TestAResetCanHideNeitherOthersChangesNorAnUndoing(t *testing.T) {
	for why, script := range map[string]string{
		"not its author's": "git merge -q draft; touch own; git reset -q --soft main",
		"it undoes":        "git reset -q --hard HEAD~; touch own; git reset -q --soft main",
	} {
		t.Run(why, func(t *testing.T) {
			w := newWorld(t, land{"branch": "main"})
			w.Sh("shop", "touch landed; git add .; git commit -qm landed; git switch -qc draft; touch drafted; git add .; git commit -qm draft; git switch -q main")
			w.worker("ann").does("a", script)
			w.contains(strings.Join(w.settles("a", task.Review).Held, "; "), why)
		})
	}
}
