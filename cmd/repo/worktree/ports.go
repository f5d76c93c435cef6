package worktree

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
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

// claimPorts returns the first port of a free block, for the worktree at top. A claim is a link in the home, which lapses when its worktree is gone.
func (p *Project) claimPorts(top string) (int, error) {
	claimingPorts.Lock()
	defer claimingPorts.Unlock()
	claims := p.home.Path("worktrees", "ports")
	if err := os.MkdirAll(claims, 0o700); err != nil {
		return 0, err
	}
	// So a name tends to get the same ports again, and those of other homes are seldom met.
	start := int(crc32.ChecksumIEEE([]byte(top)) % blocks)
	for i := range blocks {
		port := firstPort + (start+i)%blocks*blockSize
		claim := filepath.Join(claims, fmt.Sprint(port))
		if owner, _ := os.Readlink(claim); owner != top && exists(owner) || listening(port) {
			continue
		}
		if err := os.Remove(claim); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
		return port, os.Symlink(top, claim)
	}
	return 0, fmt.Errorf("all ports from %d to %d are taken: remove some worktrees", firstPort, firstPort+blocks*blockSize-1)
}

// listening reports whether any port of a block is in use, on any address. Go's own listeners ask to share an address,
// and on macOS one can then have a port that a server has on another. Only listening makes a firewall ask.
func listening(first int) bool {
	syscall.ForkLock.RLock() // no child may inherit the sockets
	defer syscall.ForkLock.RUnlock()
	for port := first; port < first+blockSize; port++ {
		for family, anyAddress := range map[int]syscall.Sockaddr{
			syscall.AF_INET: &syscall.SockaddrInet4{Port: port}, syscall.AF_INET6: &syscall.SockaddrInet6{Port: port},
		} {
			socket, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
			if err != nil { // as without IPv6
				continue
			}
			err = syscall.Bind(socket, anyAddress)
			if syscall.Close(socket); errors.Is(err, syscall.EADDRINUSE) {
				return true
			}
		}
	}
	return false
}
