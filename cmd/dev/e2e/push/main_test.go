// Package push tests `via: push` through the rt binary, against bare repositories and OpenSSH.
package push

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A shop is the user's clone of ~/origin.git, with a team that pushes to it. A colleague has a clone too.
type shop struct {
	*rig.Rig
	home *rig.Rig
}

// The check fails if there is a file named bad. It notes each commit that passes, and waits while there is a ~/hold.
const teamFile = `land:
  branch: main
  via: push
  writable: [~/checks]
  check: |
    touch ~/checks/began; while [ -e ~/hold ]; do sleep 0.02; done
    test ! -e bad; git rev-parse HEAD >>~/checks/passed
agents: [{name: w, count: 2, run: sh ~/worker, worktree: true}]
`

func newShop(t *testing.T) shop {
	t.Parallel()
	need.Programs(t, "git", "jq")
	home := rig.New(t)
	home.Write("worker", `while task=$(rt task next --wait); do
		id=$(printf '%s\n' "$task" | jq -r .id); ls >~/saw-$id
		if [ -e ~/do-$id ]; then . ~/do-$id; else echo $id >$id; fi
		rt task move $id done
	done`)
	home.Write("colleague", `unset $(env | sed -n 's/^\(GIT_[A-Z_0-9]*\)=.*/\1/p'); cd ~/other; export RAGTIME_TEST_COLLEAGUE=1
		until git fetch -q && git reset -q --hard origin/main && echo $1 >$1 && git add $1 && git commit -qm "Add $1" && git push -q; do :; done`)
	home.Write("shop/.ragtime/team.yaml", teamFile)
	home.Sh(`git config --global user.name test; git config --global user.email test@example.invalid; mkdir checks
		git init -q --bare -b main origin.git; git -C origin.git config core.logAllRefUpdates true
		cd shop; git init -q -b main; echo one >file; git add .; git commit -qm start
		git remote add origin ~/origin.git; git push -qu origin main; git clone -q ~/origin.git ~/other`)
	in := *home
	in.Dir = filepath.Join(home.Dir, "shop")
	return shop{&in, home}
}

func (s shop) up() {
	s.Run("trust")
	s.Run("up")
}

func (s shop) add(id string) { s.Run("task", "add", "Do "+id, "--id", id, "--state", "pending") }

type task struct {
	ID, State, Delay, Landed string
	LandedOn                 string `json:"landed_on"`
	Attempts                 int
}

func (s shop) task(id string) task { return rig.JSON[task](s.Rig, "task", "show", id, "--json") }

func (s shop) lands(id string) (t task) {
	s.T.Helper()
	rig.Eventually(s.T, id+" is done", func() bool { t = s.task(id); return t.State == "done" })
	if t.Attempts != 0 || t.LandedOn != "origin/main" {
		s.T.Fatalf("it ended as %+v", t)
	}
	return t
}

func (s shop) waits(id, why string) {
	s.T.Helper()
	rig.Matches(s.T, why, func() string { return s.task(id).Delay })
	rig.Matches(s.T, why, func() string { return s.Run("needs") })
}

// hold adds a task, and keeps its check running until the result is called.
func (s shop) hold(id string) (letGo func()) {
	s.home.Sh("rm -f checks/began; touch hold")
	s.add(id)
	rig.Eventually(s.T, "a check", func() bool { return s.exists("checks/began") })
	return func() { s.home.Sh("rm hold") }
}

func (s shop) exists(name string) bool {
	_, err := os.Stat(filepath.Join(s.home.Dir, name))
	return err == nil
}

// is compares what a script prints, with its lines joined by spaces.
func (s shop) is(script, want string) {
	s.T.Helper()
	if got := strings.Join(strings.Fields(s.Sh(script)), " "); got != want {
		s.T.Fatalf("%s: got %q, want %q", script, got, want)
	}
}

func (s shop) remoteHas(files string) {
	s.T.Helper()
	s.is("git -C ~/origin.git ls-tree --name-only main | grep -v '^[.]'", files)
}

// overSSH has the user reach origin through an OpenSSH server on loopback, with the key ~/key. A remote hook finds its sshd in $SSHD.
func (s shop) overSSH() {
	need.Programs(s.T, "ssh", "sshd", "ssh-keygen")
	account, err := user.Current()
	rig.Check(s.T, err)
	if account.Uid == "0" {
		rig.Check(s.T, os.MkdirAll("/run/sshd", 0o755)) // its service would make this empty directory
	}
	dir := s.home.Dir
	s.home.Write("login", fmt.Sprintf(`exec env -i HOME=%s PATH=%s SSHD=$PPID sh -c "$SSH_ORIGINAL_COMMAND"`, dir, s.Sh("echo $PATH")))
	s.home.Write("sshd.conf", fmt.Sprintf("SetEnv HOME=%s\nHostKey %[1]s/host\nAuthorizedKeysFile %[1]s/allowed\nForceCommand exec sh %[1]s/login\n"+
		"StrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n", dir))
	s.home.Write("ssh.conf", fmt.Sprintf("HostKeyAlias box\nUserKnownHostsFile %s/known\nIdentityFile %[1]s/key\nIdentitiesOnly yes\nKexAlgorithms curve25519-sha256\n", dir))
	s.home.Sh(`for key in host key; do ssh-keygen -qt ed25519 -N "" -f $key; done; echo "box $(cat host.pub)" >known; cp key.pub allowed`)
	sshd := s.Sh(`readlink -f "$(command -v sshd)"`)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(s.T, err)
	var serving sync.WaitGroup
	s.T.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket, _ := conn.(*net.TCPConn).File() // without it, the client finds the line cut
			conn.Close()
			cmd := exec.CommandContext(s.T.Context(), sshd, "-i", "-e", "-f", dir+"/sshd.conf")
			cmd.Stdin, cmd.Stdout = socket, socket
			if !s.exists("offline") && cmd.Start() == nil {
				serving.Go(func() { _ = cmd.Wait() })
			}
			socket.Close()
		}
	})
	s.Env = append(s.Env, "GIT_SSH_COMMAND=ssh -F "+dir+"/ssh.conf")
	s.Sh(fmt.Sprintf("git remote set-url origin ssh://%s@%s%s/origin.git", account.Username, listener.Addr(), dir))
}
