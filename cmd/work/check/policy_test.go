package check_test

import (
	"os"
	"strings"
	"testing"

	"ragtime/cmd/work"
	"ragtime/cmd/work/check"
)

func TestACheckWritesOnlyItsTreeAndCachesAndReadsNoCredential(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("touch go.mod Cargo.toml package.json")
	w.Sh(".", `mkdir -p dotfiles/ssh .aws go/bin .cargo .cache/pre-commit .config/gh; ln -s dotfiles/ssh .ssh; ln -s .aws alias
		for f in .ssh/id .aws/credentials .config/gh/hosts.yml .cargo/credentials.toml .ragtime/ragtime.db; do echo dummy >$f; done
		echo '//registry.example.invalid/:_authToken=dummy' >.npmrc; echo 'nodeLinker: pnp' >.yarnrc.yml; touch .bashrc .cargo/config.toml
		git -C shop worktree add -q ../other`)
	w.must(w.project.UseEnv(append(w.Env, "SSH_AUTH_SOCK=/nowhere")))
	denied := []string{"ln ~/.bashrc mine", "mv ~/.bashrc mine", "rm ~/.bashrc", "truncate -s 9 ~/.bashrc", "ln -s ~/.bashrc link && echo x >link", "test -n \"$SSH_AUTH_SOCK\""}
	for _, file := range strings.Fields(`.bashrc new shop/file shop/new shop/.git/config shop/.git/hooks/pre-commit other/file shop.worktrees/new
		shop.worktrees/.checks/landed/git/commondir go/bin/tool .cargo/config.toml .cache/pre-commit/x .ragtime/config.yaml`) {
		denied = append(denied, "echo x >>~/"+file)
	}
	for _, file := range strings.Fields(".ssh/id dotfiles/ssh/id alias/credentials .config/gh/hosts.yml .cargo/credentials.toml .npmrc .ragtime/ragtime.db") {
		denied = append(denied, "cat ~/"+file)
	}
	w.expect(check.Passed, head, `while IFS= read -r try; do if sh -ec "$try" 2>/dev/null; then echo "it could: $try"; exit 1; fi; done <<'END'`+"\n"+strings.Join(denied, "\n")+"\nEND")
	w.expect(check.Passed, head, `echo x >own; mkdir d; mv own d; mv d/own "$(mktemp -d)"; ls ~ / >/dev/null; cat ~/.gitconfig ~/.yarnrc.yml ~/shop/file
		touch ~/go/pkg/mod/x ~/.cargo/registry/x ~/.npm/_cacache/x; git config core.hooksPath .husky; git add -A; git commit -q --allow-empty -m mine; git tag made`)
	if got := w.Sh("shop", "git config core.hooksPath || git tag"); got != "" {
		t.Errorf("the user's repository now has %q", got)
	}
	w.settings.Setup = "grep dummy ~/.npmrc ~/.cargo/credentials.toml; ! cat ~/.ssh/id"
	w.expect(check.Passed, w.propose("echo changed >package.json"), "true")
}

func TestACheckReadsNothingThatIsInNoCommit(t *testing.T) {
	w := newWorld(t, work.Settings{})
	w.Sh(".", "git init -q lib; cd lib; echo 1 >v; git add .; git commit -qm one")
	head := w.commit(`mkdir api; touch api/main; printf '.env\nkeys\ngiven\n' >.gitignore; echo given >.worktreeinclude; git submodule add -q ../lib lib
		echo 'ln -s "${RAGTIME_PROJECT}"/linked .' >setup.sh`)
	w.Sh("shop", `git worktree add -q ../other; mkdir -p keys py/bin node_modules
		for f in .env api/.env lib/.env keys/a notes ../other/.env given linked py/config node_modules/a; do echo dummy >$f; done`)
	w.must(w.project.UseEnv(append(w.Env, "PATH="+os.Getenv("PATH")+":"+w.Dir+"/shop/py/bin")))
	reads := func(commit, want string) {
		t.Helper()
		w.expect(check.Passed, commit, `cat given; git status; cd ~/shop
			echo reads $(grep -ls dummy .env api/.env lib/.env keys/a notes ../other/.env linked py/config node_modules/a) $(cat file).`, "reads "+want+" one.")
	}
	reads(head, "py/config node_modules/a")
	reads(w.propose("touch .env; git add -f .env; echo 'cat $RAGTIME_PROJECT/.env' >setup.sh"), "py/config node_modules/a")
	w.expect(check.Failed, head, "cat ~/shop/lib/v ~/shop/.env", "1\n", "may not read ~/shop/.env, which is in no commit")
	w.settings = work.Settings{Setup: "sh setup.sh; ls $RAGTIME_PROJECT/api/.e*", Readable: []string{"~/shop/keys/a"}}
	reads(head, "api/.env keys/a linked py/config node_modules/a")
	w.expect(check.Failed, w.propose("echo 'cat $RAGTIME_PROJECT/notes' >setup.sh"), "true", "setup failed", "may not read ~/shop/notes")

	// So many that their folders are hidden in their place, and at last the checkout.
	w.settings = work.Settings{}
	w.Sh("shop", "cd api; touch $(seq 300)")
	reads(head, "py/config node_modules/a")
	w.Sh("shop", "touch $(seq 300)")
	w.expect(check.Passed, head, "git log; cat ~/shop/py/config; test -z \"$(cat ~/shop/.env)\"")
}

func TestADenialNamesTheSettingThatAllowsIt(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("true")
	w.Sh(".", "mkdir .aws data; echo dummy >.aws/credentials")
	const script = "cat ~/.aws/credentials; echo x >~/data/x"
	w.expect(check.Failed, head, script, "may not read ~/.aws: to allow that, add it to land.readable")
	w.settings.Readable = []string{"~/.aws"}
	w.expect(check.Failed, head, script, "~/data/x: to allow that, add it or its folder to land.writable")
	w.settings.Writable = []string{"$HOME/data", "~/made/anew"}
	w.expect(check.Passed, head, script+"; touch ~/made/anew/x; ! touch ~/.aws/x")
	if log := w.expect(check.Failed, head, "echo 1 test failed; exit 1"); strings.Contains(log, "confined") {
		t.Errorf("a plain failure is put down to confinement:\n%s", log)
	}
	w.settings = work.Settings{Confine: new(false)}
	w.expect(check.Passed, head, script+"; touch ~/new")
}

func TestNoSettingOpensMoreThanItNames(t *testing.T) {
	w := newWorld(t, work.Settings{Writable: []string{"~"}})
	head := w.commit("true")
	w.Sh(".", "mkdir .ssh data; echo dummy >.ssh/id")
	w.expect(check.Passed, head, "touch ~/data/x; for try in 'cat ~/.ssh/id' 'mv ~/.ssh ~/data' 'touch ~/shop/x' 'touch ~/.ragtime/x'; do if sh -c \"$try\"; then exit 1; fi; done")
	w.expect(check.Failed, head, "touch ~/new", "nothing new can be made right in it")
	w.settings = work.Settings{Writable: []string{"~/data"}, Readable: []string{"~/data/link"}}
	w.expect(check.Passed, head, "ln -s ~/.ssh ~/data/link")
	w.expect(check.CannotRun, head, "cat ~/.ssh/id", "a link that a check could have made")
	w.settings = work.Settings{Writable: []string{"~/.ragtime/rules"}}
	w.expect(check.CannotRun, head, "true", "in Ragtime's home")
	w.settings = work.Settings{Writable: []string{"$UNSET/x"}}
	w.expect(check.CannotRun, head, "true", "a variable that is not set")
}
