package terminal

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// farHost makes `ssh box` lead to a real sshd, which serves each connection over a pipe and so opens no port.
// There the user has that shell, start-up files that print, and rt on a PATH that only an interactive shell has.
func farHost(t *testing.T, shell string) *rig.Rig {
	need.Programs(t, "ssh", "sshd", "ssh-keygen", shell)
	account, err := user.Current()
	rig.Check(t, err)
	if account.Uid == "0" {
		rig.Check(t, os.MkdirAll("/run/sshd", 0o755)) // its service would make this empty directory
	}
	r := newUser(t, noSidebar+`shell: env PS1="$ " sh`)
	r.Run("start")
	r.Sh(`for key in host key stranger; do ssh-keygen -qt ed25519 -N "" -f $key; done; echo "box $(cat host.pub)" >known; mkdir near far 'a shop'; ln -s "$(command -v rt)" far/rt`)
	in := func(name string) string { return filepath.Join(r.Dir, name) }
	real := func(program string) string { return r.Sh(`readlink -f "$(command -v ` + program + `)"`) }

	r.Write(".bash_profile", ". ~/.bashrc\n")
	r.Write(".bashrc", "echo noise; case $- in *i*) PATH=~/far:$PATH ;; esac\n")
	r.Write(".zshenv", "echo noise\n")
	r.Write(".zshrc", "echo noise; PATH=~/far:$PATH\n")
	r.Write(".config/fish/config.fish", "echo noise; status is-interactive; and set -x PATH ~/far $PATH\n")
	r.Write(".local/share/fish/generated_completions/.keep", "") // or fish would read all the man pages
	// The account's own shell cannot be changed, so this stands between. With another HOME, that one reads none of its files.
	r.Write("login", fmt.Sprintf("echo $PPID >%s; exec env -i %s PATH=/usr/bin:/bin SHELL=%s %[3]s -c \"$SSH_ORIGINAL_COMMAND\"\n", in("sshd.pid"), shellquote.Join(r.Env...), real(shell)))
	r.Write("sshd.conf", fmt.Sprintf("SetEnv HOME=%s\nHostKey %s\nAuthorizedKeysFile %s\nForceCommand exec sh %s\nStrictModes no\nUsePAM no\nPermitUserRC no\n",
		in("near"), in("host"), in("key.pub"), in("login")))
	r.Write("ssh.conf", fmt.Sprintf(`Host gone
ProxyCommand false
Host refusing
IdentityFile %s
Host box
IdentityFile %s
Host *
User %s
HostKeyAlias box
UserKnownHostsFile %s
BatchMode yes
IdentitiesOnly yes
RemoteCommand tmux attach
ProxyCommand sh -c 'test -e %s || exec %s -i -f %s'
`, in("stranger"), in("key"), account.Username, in("known"), in("offline"), real("sshd"), in("sshd.conf")))
	r.Write("near/ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", real("ssh"), in("ssh.conf")))
	r.Sh("chmod +x near/ssh")
	r.Env = append(r.Env, "PATH="+in("near")+":"+r.Sh("echo $PATH"))
	return r
}

func TestACommandOnAHost(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			r := farHost(t, shell)
			const title, body = `it's "$HOME" \n %s * ~ !1 #é; ` + "`id`", "one\n\ttwo"
			added := r.Exec(body, "rt", "--host", "box", "task", "add", title, "--id=a", "--body-file", "-")
			task := rig.JSON[struct{ Title, Body string }](r, "task", "show", "a", "--json")
			if added.Stdout != "a\n" || added.Stderr != "" || task.Title != title || task.Body != body {
				t.Errorf("got %+v and %+v", added, task)
			}
			r.Run("--host", "box:~/a shop", "sh", "new", "--name", "p", "--", "sh", "-c", "echo in $PWD with $PATH; cat")
			r.Run("sh", "wait", "p", "--text", "/a shop with")
			r.Fails(2, "TITLE is missing", "--host=box", "task", "add")
		})
	}
}

func TestAHostThatCannotBeUsedIsExplained(t *testing.T) {
	r := farHost(t, "bash")
	r.Fails(255, "cannot log in to gone", "--host", "gone", "status")
	r.Fails(255, "(?s)Permission denied.*cannot log in to refusing", "--host", "refusing", "status")
	r.Fails(1, "there is no folder nowhere on box", "--host", "box:nowhere", "status")
	r.Fails(2, "NAME or NAME:DIR", "--host", "-oProxyCommand=id", "status")
	r.Fails(2, "comes before the command", "status", "--host", "box")
	r.Sh(`rm far/rt; printf '#!/bin/sh\necho Request Tracker\n' >far/rt; chmod +x far/rt`)
	r.Fails(127, "far/rt on box is not Ragtime", "--host", "box", "status")
	r.Write(".bashrc", "PATH=~/near\n")
	r.Fails(127, "there is no rt on box", "--host", "box", "status")
}

func TestAnotherVersionOnAHostRunsWhatItCanAndIsAnErrorOtherwise(t *testing.T) {
	r := farHost(t, "bash")
	install := func(cases string) {
		r.Sh("rm far/rt")
		r.Write("far/rt", fmt.Sprintf("#!/bin/sh\ncase $1 in version) echo 'rt v0.1 (go1, os/arch)' ;; %s *) exec %s \"$@\" ;; esac\n", cases, r.Sh("command -v rt")))
		r.Sh("chmod +x far/rt")
	}
	install("ls) exit 2 ;;")
	if got := r.Try("--host", "box", "task", "add", "x", "--id=a"); got.Code != 0 || got.Stdout != "a\n" || !strings.Contains(got.Stderr, "box has version v0.1") {
		t.Errorf("got %+v", got)
	}
	r.Fails(2, "version v0.1 on box did not understand the command.*install", "--host", "box", "ls")
	install("--help) echo Usage ;;")
	r.Fails(127, "the rt on box is version v0.1, which is too old for --host", "--host", "box", "task", "rm", "a")
	r.Run("task", "show", "a")
}

func TestTheUIOnAHostComesBackAfterACut(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			r := farHost(t, shell)
			b := attach(r, 80, 24, "--host", "box")
			b.wait(`^\$`)
			b.resize(101, 30)
			b.wait(`^ \S+ ━{85}`)
			b.send(prefix, "%")
			b.wait(`│\$`)
			b.send("stty size\r")
			b.wait(`│2[78] 50$`)

			r.Write("offline", "")
			sshd, err := strconv.Atoi(r.Sh("cat sshd.pid"))
			rig.Check(t, err)
			rig.Check(t, syscall.Kill(sshd, syscall.SIGKILL))
			b.wait(`the connection to box was cut`)
			b.waitGone("stty size")
			r.Sh("rm offline")
			b.wait(`│2[78] 50$`)

			b.send(prefix, "[gjv$y")
			await(t, func() string { return strings.TrimLeft(b.clipboard(), "278") }, " 50")
			b.send(prefix, "d")
			b.wait(`\[detached\]`)
			rig.Check(t, b.cmd.Wait())
		})
	}
}
