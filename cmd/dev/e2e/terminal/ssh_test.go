package terminal

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// The test's sshd serves one connection over a pipe, so it opens no port.
func TestOverSSH(t *testing.T) {
	need.Programs(t, "ssh", "sshd", "ssh-keygen")
	account, err := user.Current()
	rig.Check(t, err)
	if account.Uid == "0" {
		rig.Check(t, os.MkdirAll("/run/sshd", 0o755)) // its service would make this empty directory
	}
	r := newUser(t, noSidebar)
	r.Run("start")
	r.Sh(`ssh-keygen -qt ed25519 -N "" -f host; ssh-keygen -qt ed25519 -N "" -f key; echo "box $(cat host.pub)" >known`)
	in := func(name string) string { return filepath.Join(r.Dir, name) }
	// With another HOME, the account's shell reads none of its own start-up files.
	r.Write("sshd.conf", "SetEnv HOME="+r.Dir+"\nHostKey "+in("host")+"\nAuthorizedKeysFile "+in("key.pub")+"\nStrictModes no\nUsePAM no\nPermitUserRC no\n")
	sshd := r.Sh(`readlink -f "$(command -v sshd)"`)
	b := newBare(r, 80, 24).run("ssh", "-t", "-F", "none", "-i", "key", "-l", account.Username,
		"-o", "UserKnownHostsFile="+in("known"), "-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes",
		"-o", "ProxyCommand="+strings.Join([]string{sshd, "-i", "-f", in("sshd.conf")}, " "),
		"box", shellquote.Join(append(append([]string{"env", "-i"}, r.Env...), "rt")...))
	b.wait(`^\$`)
	b.resize(101, 30)
	b.wait(`^ \S+ ━{85}`)
	b.send(prefix, "%")
	b.wait(`│\$`)
	b.send("stty size\r")
	b.wait(`│2[78] 50$`)
	b.send(prefix, "[gjv$y")
	await(t, func() string { return strings.TrimLeft(b.clipboard(), "278") }, " 50")
	b.send(prefix, "d")
	b.wait(`\[detached\]`)
}
