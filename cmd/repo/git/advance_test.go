package git_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/git/gittest"
)

// A landing is a commit that is about to go on main, which the user has checked out.
type landing struct {
	gittest.Place
	from, to string
}

// newLanding commits what before makes on main, and what change then makes beside it.
func newLanding(t *testing.T, before, change string) landing {
	p := gittest.New(t)
	ids := strings.Fields(p.Sh("shop", before+"\ngit add -A; git commit -qm before --allow-empty; git worktree add -q --detach ../w; cd ../w\n"+
		change+"\ngit add -A; git commit -qm change; git rev-parse HEAD~ HEAD"))
	return landing{p, ids[len(ids)-2], ids[len(ids)-1]}
}

func (l landing) advance() error { return l.Open("shop").Advance(l.T.Context(), "main", l.from, l.to) }

// state is all that the user can see of their checkout, and any lock.
func (l landing) state() string {
	return l.Sh("shop", `git rev-parse HEAD; git ls-files --stage; find .git -name index.lock -o -path '.git/ragtime-move/*'
		find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort`)
}

func (l landing) is(script, want string) {
	l.T.Helper()
	if got := strings.Join(strings.Fields(l.Sh("shop", script)), " "); got != want {
		l.T.Errorf("%s\ngave %q, want %q", script, got, want)
	}
}

// around has a script run just before each git whose arguments match a pattern. $REAL is git itself.
func (l landing) around(pattern, script string) {
	wrapper := fmt.Sprintf("#!/bin/sh\nREAL=%s\ncase \" $* \" in %s) %s\n;; esac\nexec $REAL \"$@\"\n", must(exec.LookPath("git")), pattern, script)
	if err := errors.Join(os.MkdirAll(l.Dir+"/bin", 0o700), os.WriteFile(l.Dir+"/bin/git", []byte(wrapper), 0o700)); err != nil {
		l.T.Fatal(err)
	}
	l.T.Setenv("PATH", l.Dir+"/bin:"+os.Getenv("PATH"))
}

func TestAdvanceKeepsWhatIsTheUsers(t *testing.T) {
	const crlf = `printf 'a\r\n' >x.bat; git add x.bat; git commit -qm crlf; echo '*.bat text eol=crlf' >.gitattributes; git add .gitattributes
		git commit -qm attributes; git update-index --assume-unchanged x.bat`
	const touched = "git update-index --no-assume-unchanged x.bat; touch -t 202001010000 x.bat"
	for name, c := range map[string]struct{ before, change, user, inTheWay, then, prints string }{
		"an edit elsewhere in the file": {before: "seq 9 >file", change: "echo 10 >>file", user: "seq 0 9 >file",
			then: "git status -s; cat file; git diff --numstat", prints: "M file 0 1 2 3 4 5 6 7 8 9 10 1 0 file"},
		"an edit of the same line":   {change: "echo two >file; touch other", user: "echo mine >file", inTheWay: "file"},
		"a staged edit":              {before: "seq 9 >file", change: "echo 10 >>file", user: "seq 0 9 >file; git add file", inTheWay: "file"},
		"an edit of a deleted file":  {change: "rm file", user: "echo mine >file", inTheWay: "file"},
		"an edit that git overlooks": {change: "echo two >file", user: "git update-index --skip-worktree file; echo mine >file", inTheWay: "file"},
		"the same change, staged":    {change: "echo two >file", user: "echo two >file; git add file", then: "git status -s"},
		"another file, staged":       {change: "echo two >file", user: "touch mine; git add mine", then: "git status -s", prints: "A mine"},
		"one meant to be added":      {change: "echo two >file", user: "touch mine; git add -N mine", then: "git status -s", prints: "A mine"},
		"a sparse checkout": {before: "mkdir d; touch d/f d/g", change: "echo two >file; echo two >d/f", user: "git sparse-checkout set e",
			then: "git status -s; git ls-files -t; cat file; ls", prints: "S d/f S d/g H file two file"},
		"a deletion":                   {change: "echo two >file", user: "rm file", inTheWay: "file"},
		"ignored files":                {change: "mkdir d; touch a b d/c", user: "echo '*' >.git/info/exclude; mkdir b; touch a b/x d", inTheWay: "a b d/c"},
		"a folder that becomes a link": {before: "mkdir d; touch d/f", change: "rm -r d; ln -s .. d; rm file; mkdir file; touch file/f", then: "git status -s; ls file", prints: "f"},
		"a file in such a folder":      {before: "mkdir d; touch d/f", change: "rm -r d; ln -s .. d", user: "touch d/mine", inTheWay: "d"},
		"a file stored with CRLF":      {before: crlf, change: `printf 'b\r\n' >x.bat`, user: touched, then: "git status -s; cat x.bat", prints: "b"},
		"its deletion":                 {before: crlf, change: "rm x.bat", user: touched, then: "git status -s; ls", prints: "file"},
		"a submodule": {
			before: "git clone -q . ../part; git submodule -q add ../part part",
			change: "git -C ../part commit -q --allow-empty -m two; git submodule -q update --init --remote",
			then:   "git status -s; git -C part log -1 --format=%s", prints: "two",
		},
		"an edit in a submodule": {
			before: "git clone -q . ../part; git submodule -q add ../part part",
			change: "echo two >../part/file; git -C ../part commit -qam two; git submodule -q update --init --remote",
			user:   "echo mine >part/file", inTheWay: "part",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLanding(t, c.before, c.change)
			l.Sh("shop", c.user)
			before := l.state()
			foreseen := l.Open("shop").CanAdvance(t.Context(), "main", l.from, l.to)
			err := l.advance()
			if fmt.Sprint(foreseen) != fmt.Sprint(err) {
				t.Errorf("it foresaw %v, and then got %v", foreseen, err)
			}
			if c.inTheWay == "" {
				if err != nil {
					t.Fatal(err)
				}
				l.is("git rev-parse main", l.to)
				l.is(c.then, c.prints)
			} else if way, ok := errors.AsType[*git.InTheWay](err); !ok || !slices.Equal(way.Paths, strings.Fields(c.inTheWay)) {
				t.Errorf("got %v, want %s in the way", err, c.inTheWay)
			} else if after := l.state(); after != before {
				t.Errorf("the checkout went from\n%s\nto\n%s", before, after)
			}
		})
	}
}

const (
	manyFiles  = "mkdir d; seq 9 | tee a d/f gone edited >z.slow; ln -s a link"
	manyChange = "rm -r d gone link; ln -s file link; mkdir -p new/deep; echo 10 | tee -a a d new/deep/f edited >>z.slow; echo '*.slow filter=slow' >.gitattributes"
)

func TestAMoveThatFailsChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ breaks, mends string }{
		"a filter":           {"git config filter.slow.smudge false; git config filter.slow.clean cat; git config filter.slow.required true", "git config filter.slow.smudge cat"},
		"a lock on the refs": {"touch .git/refs/heads/main.lock .git/reftable/tables.list.lock 2>/dev/null || :", "find .git -name '*.lock' -delete"},
		"a revert":           {"git update-ref REVERT_HEAD HEAD", "git revert --quit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLanding(t, manyFiles, manyChange)
			l.Sh("shop", "seq 0 9 >edited;"+c.breaks)
			before := l.state()
			if err := l.advance(); err == nil || l.state() != before {
				t.Fatalf("with %v, the checkout went from\n%s\nto\n%s", err, before, l.state())
			}
			l.Sh("shop", c.mends)
			if err := l.advance(); err != nil {
				t.Fatal(err)
			}
			l.is("git status -s; git rev-parse main", "M edited "+l.to)
		})
	}
}

// A copy of the project, taken in mid-move, is what a power cut would leave: git's own locks are in it too.
func TestACrashIsFinishedOrUndone(t *testing.T) {
	const crash = "cp -a ~/shop ~/crashed"
	for name, c := range map[string]struct {
		pattern, script, since, status string
		landed                         bool
	}{
		"before the lock has its text": {
			pattern: "*' update-ref '*", script: crash, since: "cd .git; ls -l index.lock | grep -q ^-r-; chmod u+w index.lock; : >index.lock; chmod u-w index.lock",
		},
		"before any file":      {pattern: "*' update-ref '*", script: crash},
		"among the files":      {pattern: "*' read-tree '*", script: `$REAL "$@"; ` + crash + "; rm ~/crashed/a; echo 1 >~/crashed/z.slow; exit"},
		"and the user saves":   {pattern: "*' read-tree '*", script: `$REAL "$@"; ` + crash + "; exit", since: "echo mine >a", status: "?? a.rt-saved"},
		"and the lock is gone": {pattern: "*' read-tree '*", script: `$REAL "$@"; ` + crash + "; exit", since: "rm .git/index.lock; echo mine >a", status: "M a"},
		"after the branch":     {pattern: "*' update-ref '*", script: `$REAL "$@"; ` + crash + "; exit", landed: true},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLanding(t, manyFiles, manyChange)
			l.Sh("shop", "seq 0 9 >edited")
			want := l.state()
			l.around(c.pattern, "[ -e ~/crashed ] || { "+c.script+"; }")
			if err := l.advance(); err != nil {
				t.Fatal(err)
			}
			if c.landed {
				want = l.state()
			}
			l.Sh(".", "rm -rf shop; cp -a crashed shop; cd shop;"+c.since)
			if err := l.Open("shop").Recover(t.Context()); err != nil {
				t.Fatal(err)
			}
			l.is("find .git -name '*.lock'; git status -s | grep -v edited || :", c.status)
			if got := l.state(); c.since == "" && got != want {
				t.Errorf("the checkout is\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestTheUserActsAtTheWorstMoment(t *testing.T) {
	for name, c := range map[string]struct{ first, pattern, user, fails, then, prints string }{
		"leaves the branch": {pattern: "*' update-ref '*", user: "git switch -qc other", then: "git log -1 --format=%s; git log -1 --format=%s main", prints: "before change"},
		"goes to it":        {first: "git switch -qc other", pattern: "*' update-ref '*", user: "git switch -q main", then: "cat file", prints: "two"},
		"saves in place":    {pattern: "*' read-tree '*", user: "echo mine >>file", fails: "your own file", then: "cat file", prints: "one mine"},
		"has it out twice":  {first: "git worktree add -qf ../again main", pattern: "*' worktree '*", user: ":", fails: "in both", then: "cat file ../again/file", prints: "one one"},
		"saves anew":        {pattern: "*' read-tree '*", user: "echo mine >x; mv x file", fails: "your own file", then: "ls; cat file", prints: "file mine"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLanding(t, "", "echo two >file")
			l.Sh("shop", c.first)
			l.around(c.pattern, "mkdir ~/once 2>/dev/null && (cd ~/shop; env -i HOME=$HOME PATH=$PATH sh -c '"+c.user+"' </dev/null)")
			if err := l.advance(); (err == nil) != (c.fails == "") || !strings.Contains(fmt.Sprint(err), c.fails) {
				t.Errorf("got %v", err)
			}
			l.is("ls -d ~/once >/dev/null; git diff --cached --name-only;"+c.then, c.prints)
		})
	}
}

// A switch writes the index some time before it sets HEAD. A branch that moved in between would leave the files behind.
func TestALandingWaitsForASwitchToItsBranch(t *testing.T) {
	l := newLanding(t, "", "echo two >file")
	l.Sh("shop", "git switch -qc other; touch mine; git add mine; git commit -qm mine; git read-tree -m -u other main; touch -t 203701010000 .git/index")
	l.around("*' diff-index '*", `$REAL "$@"; $REAL symbolic-ref HEAD refs/heads/main; exit`)
	if err := l.advance(); err != nil {
		t.Fatal(err)
	}
	l.is("git branch --show-current; git status -s; cat file", "main two")
}

func TestAnAliasOfTheBranchMovesItsCheckout(t *testing.T) {
	l := newLanding(t, "", "echo two >file")
	l.Sh("shop", "git symbolic-ref refs/heads/master refs/heads/main")
	if err := l.Open("shop").Advance(t.Context(), "master", l.from, l.to); err != nil {
		t.Fatal(err)
	}
	l.is("git status -s; cat file; git rev-parse main", "two "+l.to)
}

// The filter of an earlier file plays the user, and then keeps git waiting until the move has seen their file.
func TestAFileSavedWhileGitWritesIsNotLost(t *testing.T) {
	for _, file := range []string{"file", "new", "longer"} { // the save of the last is the start of what lands
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			l := newLanding(t, "echo 1 >a.slow; echo one >longer; echo '*.slow filter=slow' >.gitattributes",
				`echo 2 >a.slow; echo two >file; echo two >new; printf 'mine\nmore\n' >longer`)
			l.Sh("shop", `echo mine >~/mine; git config filter.slow.smudge '[ -e ~/seen ] || ln -f ~/mine `+file+`; until [ -e ~/seen ]; do sleep 0.01; done; cat'`)
			advanced := make(chan error, 1)
			go func() { advanced <- l.advance() }()
			for look, end := time.Tick(time.Millisecond), time.Now().Add(time.Minute); !isOpen(l.Dir+"/mine") && time.Now().Before(end); {
				<-look
			}
			l.Sh(".", "rm mine; touch seen")
			if way, ok := errors.AsType[*git.InTheWay](<-advanced); !ok || !slices.Equal(way.Paths, []string{file}) {
				t.Errorf("got %v, want %s in the way", way, file)
			}
			l.is("git status -s | cut -c4-; cat "+file+" a.slow; git rev-parse main", file+" mine 1 "+l.from)
		})
	}
}

// isOpen reports whether this process has a file open.
func isOpen(file string) bool {
	var wanted, open unix.Stat_t
	_ = unix.Stat(file, &wanted)
	for fd := range 1024 {
		if unix.Fstat(fd, &open) == nil && open.Dev == wanted.Dev && open.Ino == wanted.Ino {
			return true
		}
	}
	return false
}
