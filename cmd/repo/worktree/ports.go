package worktree

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// Each worktree has a block of ports, above the usual ones of development servers and below those that systems hand out.
const (
	firstPort = 20000
	blockSize = 10
	blocks    = 1200
)

var claimingPorts sync.Mutex

// claimPorts returns the first port of a free block. A claim is a link in the home, which lapses when its worktree is gone.
func (t *Tree) claimPorts() (int, error) {
	claimingPorts.Lock()
	defer claimingPorts.Unlock()
	claims := t.project.home.Path("worktrees", "ports")
	if err := os.MkdirAll(claims, 0o700); err != nil {
		return 0, err
	}
	// So a name tends to get the same ports again, and those of other homes are seldom met.
	start := int(crc32.ChecksumIEEE([]byte(t.Top)) % blocks)
	for i := range blocks {
		port := firstPort + (start+i)%blocks*blockSize
		claim := filepath.Join(claims, fmt.Sprint(port))
		if owner, _ := os.Readlink(claim); owner != t.Top && exists(owner) || listening(port) {
			continue
		}
		if err := os.Remove(claim); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
		return port, os.Symlink(t.Top, claim)
	}
	return 0, fmt.Errorf("all ports from %d to %d are taken: remove some worktrees", firstPort, firstPort+blocks*blockSize-1)
}

func listening(first int) bool {
	for port := first; port < first+blockSize; port++ {
		listener, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
		if errors.Is(err, syscall.EADDRINUSE) {
			return true
		} else if err == nil {
			listener.Close()
		}
	}
	return false
}
