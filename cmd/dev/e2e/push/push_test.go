package push

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestWorkStartsFromTheRemoteAndNothingOfTheUsersIsPushed(t *testing.T) {
	s := newShop(t)
	s.Write(".git/hooks/pre-push", "#!/bin/sh\ntouch ~/hooked; exit 1")
	s.up()
	s.Sh("sh ~/colleague theirs; echo unfinished >>file")
	s.add("a")
	landed := s.lands("a").Landed
	s.is("cat ~/saw-a", "file theirs")
	s.is("git rev-parse main; git -C ~/origin.git rev-parse main; git status --short", landed+" "+landed+" M file")

	mine := s.Sh("touch private; git add private; git commit -qm private; touch b; git rev-parse HEAD")
	s.add("b")
	s.lands("b")
	s.remoteHas("a b file theirs")
	s.is("git rev-parse main; git status --short; test ! -e ~/hooked", mine+" M file ?? b")
}

func TestABranchThatMovesOrIsRewoundDuringTheCheckIsMergedAgain(t *testing.T) {
	s := newShop(t)
	s.up()
	letGo := s.hold("a")
	s.Sh("sh ~/colleague theirs")
	letGo()
	s.lands("a")
	s.remoteHas("a file theirs")

	s.Sh("sh ~/colleague secret")
	letGo = s.hold("b")
	s.Sh("git -C ~/origin.git update-ref refs/heads/main main~")
	letGo()
	s.lands("b")
	s.remoteHas("a b file theirs")
	s.is("git -C ~/origin.git log --format=%s main -- secret; grep -c ^ ~/checks/passed", "4")
}

func TestARedRemoteBlamesNoTask(t *testing.T) {
	s := newShop(t)
	s.up()
	s.Sh("sh ~/colleague bad")
	s.add("a")
	s.waits("a", "origin/main fails the check by itself")
	s.Sh("cd ~/other; git rm -q bad; git commit -qm mended; git push -q")
	s.lands("a")
}

func TestLFSObjectsArePushedToo(t *testing.T) {
	need.Programs(t, "git-lfs")
	s := newShop(t)
	s.Sh(`git remote set-url origin "file://$HOME/origin.git"; git lfs install; git lfs track '*.bin'; git add .; git commit -qm lfs; git push -q`)
	s.home.Write("do-art", "echo pixels >a.bin")
	s.up()
	s.add("art")
	s.lands("art")
	s.is(`git clone -q "file://$HOME/origin.git" ~/fresh; cd ~/fresh; cat a.bin; git show HEAD:a.bin | grep -c ^oid`, "pixels 1")
}

func TestWhatKeepsAPushFromTheRemoteCostsNoTry(t *testing.T) {
	s := newShop(t)
	s.overSSH()
	s.home.Write("askpass", "#!/bin/sh\ntouch ~/asked; sleep 600")
	s.Env = append(s.Env, "SSH_ASKPASS="+s.home.Dir+"/askpass", "SSH_ASKPASS_REQUIRE=force", "DISPLAY=none")
	s.up()
	for i, c := range []struct{ spoil, why, mend string }{
		{"touch offline", `Connection (closed|reset)`, "rm offline"},
		{"ssh-keygen -qp -P '' -N locked -f key", `Permission denied`, "ssh-keygen -qp -P locked -N '' -f key"},
		{"mv known unknown", `Host key verification failed`, "mv unknown known"},
		{
			`printf '#!/bin/sh\necho main is protected; exit 1' >origin.git/hooks/update; chmod +x origin.git/hooks/update`,
			"main is protected.*via: pr", "rm origin.git/hooks/update",
		},
	} {
		id := fmt.Sprint("t", i)
		s.home.Sh(c.spoil)
		s.add(id)
		s.waits(id, c.why)
		s.home.Sh(c.mend)
		s.Try("land", id) // unless it has tried again by itself
		s.lands(id)
	}
	s.is("test ! -e ~/asked; grep -c ^ ~/checks/passed", "4")
}

func TestOnlyTheTaskWhoseFileTheRemoteRefusesWaits(t *testing.T) {
	s := newShop(t)
	s.home.Write("origin.git/hooks/update", "#!/bin/sh\ngit cat-file -e $3:film.mov 2>/dev/null || exit 0; echo 'File film.mov is too large.'; exit 1")
	s.home.Write("do-film", "echo frames >film.mov")
	s.up()
	s.add("film")
	s.waits("film", "film.mov is too large")
	s.add("a")
	s.lands("a")
	s.add("b")
	s.lands("b")
	s.remoteHas("a b file")
	s.home.Sh("rm origin.git/hooks/update")
	s.Try("land", "film") // unless it has tried again by itself
	s.lands("film")
}

// mishaps is the remote's hook before and after it takes a push. It has the first line of ~/mishaps happen, if that is for this moment.
const mishaps = `#!/bin/sh
[ -z "$RAGTIME_TEST_COLLEAGUE" ] && read -r when what n <~/mishaps && [ $when = ${0##*/} ] || exit 0
tail -n +2 ~/mishaps >~/rest; mv ~/rest ~/mishaps
case $what in
cut) kill -9 $SSHD ;;
outage) touch ~/offline; kill -9 $SSHD ;;
crash) touch ~/crash; while [ -e ~/crash ]; do sleep 0.02; done ;;
colleague) sh ~/colleague racing-$n ;;
refuse) echo try later; exit 1 ;;
esac`

func TestEachTaskIsPushedOnceWhateverHappensInMidPush(t *testing.T) {
	s := newShop(t)
	s.overSSH()
	random, plan := rand.New(rand.NewPCG(1899, 1902)), []string{"pre-receive refuse"}
	for _, what := range []string{"cut", "outage", "crash", "colleague"} {
		plan = append(plan, "pre-receive "+what, "post-receive "+what)
	}
	random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	for i := range plan {
		plan[i] += fmt.Sprintln("", i)
	}
	s.home.Write("mishaps", strings.Join(plan, ""))
	s.home.Write("origin.git/hooks/pre-receive", mishaps)
	s.home.Write("origin.git/hooks/post-receive", mishaps)
	s.up()

	var ids []string
	for s.home.Sh("cat mishaps") != "" {
		for range 1 + random.IntN(2) {
			ids = append(ids, fmt.Sprintf("t%02d", len(ids)))
			s.add(ids[len(ids)-1])
		}
		if random.IntN(2) == 0 {
			s.Sh(fmt.Sprint("sh ~/colleague theirs-", len(ids)))
		}
		rig.Eventually(t, "all are done", func() bool {
			if s.exists("crash") {
				rig.Check(t, syscall.Kill(s.ServerPID(), syscall.SIGKILL))
				rig.Eventually(t, "a new server", func() bool { return s.Try("up").Code == 0 })
				s.home.Sh("rm crash") // the first push goes on, beside the new server's
			}
			all := rig.JSON[[]task](s.Rig, "task", "list", "--json")
			if slices.ContainsFunc(all, func(t task) bool { return t.Delay != "" }) {
				s.Sh("rm -f ~/offline; rt up")
			}
			return !slices.ContainsFunc(all, func(t task) bool { return t.State != "done" })
		})
	}

	const onRemote = "cd ~/origin.git; "
	landed := strings.Fields(s.Sh(onRemote + "git log --format='%(trailers:key=Ragtime-Task,valueonly)' main"))
	if slices.Sort(landed); !slices.Equal(landed, ids) {
		t.Errorf("the remote has %q", landed)
	}
	for _, id := range ids {
		s.is(onRemote+"git log -1 --format=%H main -- "+id, s.lands(id).Landed)
	}
	s.is(onRemote+`for tip in $(git log -g --format=%H main); do
		git merge-base --is-ancestor $tip main || echo lost $tip
		if git log -1 $tip | grep -q Ragtime-Task; then grep -q $tip ~/checks/passed || echo unchecked $tip; fi
	done`, "")
}

func TestWorkThatOnlyAForkHasIsNotDone(t *testing.T) {
	s := newShop(t)
	s.Sh("git clone -q --bare ~/origin.git ~/fork.git; git remote set-url --push origin ~/fork.git")
	s.up()
	s.add("a")
	s.waits("a", "where it is fetched from and where it is pushed to")
	s.Sh("git remote set-url --push origin ~/origin.git/.")
	s.Try("land", "a") // unless it has tried again by itself
	s.lands("a")
}
