// Package need skips a test that this machine cannot run, naming what is missing. In CI it fails the test instead.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing skips the test, or fails it in CI, for want of what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("missing in CI: %s", what)
	}
	t.Skipf("missing: %s", what)
}

// Programs requires each program to be on the PATH.
func Programs(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			Missing(t, "the program "+name)
		}
	}
}

// FUSE requires that this user can mount. On macOS it also wants GNU's programs, with which tests write to the mount.
func FUSE(t testing.TB) {
	t.Helper()
	if err := NoFUSE(); err != nil {
		Missing(t, "FUSE: "+err.Error())
	}
	if runtime.GOOS == "darwin" {
		Programs(t, "gsed", "gcp")
	}
}

// NoFUSE says why this user cannot mount, or returns nil.
func NoFUSE() error {
	if runtime.GOOS == "darwin" {
		_, err := os.Stat("/Library/Filesystems/macfuse.fs")
		return err
	}
	if _, err := exec.LookPath("fusermount3"); err != nil {
		return err
	}
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return device.Close()
}

// started is the folder of the package under test, before any test leaves it.
var started, _ = os.Getwd()

// Root is the top of the checkout.
func Root() string {
	dir := started
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Shared returns a path in the folder of third-party test data that lies beside the checkout.
func Shared(t testing.TB, names ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", filepath.Join(names...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the test data "+filepath.Join("..", "shared", filepath.Join(names...)))
	}
	return path
}
