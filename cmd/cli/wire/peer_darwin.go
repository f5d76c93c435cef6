package wire

import (
	"errors"

	"golang.org/x/sys/unix"
)

func peerOf(fd int) (pid, uid int, err error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	if errors.Is(err, unix.ENOTCONN) { // it has hung up. The credentials stay, and the pid does not
		pid, err = 0, nil
	}
	return pid, int(cred.Uid), err
}
