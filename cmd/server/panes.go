package server

import (
	"fmt"
	"os"
	"path/filepath"

	"ragtime/cmd/app"
	"ragtime/cmd/config"
	"ragtime/mux"
	"ragtime/term"
)

// panesBlob names the stored layout.
const panesBlob = "panes"

func startPanes(a *app.App) (stop func(), err error) {
	bin := a.Home.Path("bin")
	if err := linkRunningBinary(bin); err != nil {
		return nil, fmt.Errorf("cannot put rt on the panes' PATH: %w", err)
	}
	a.Mux = mux.New(mux.Options{
		LogDir:   a.Home.Logs(),
		Env:      []string{"RAGTIME_SOCKET=" + a.Home.Socket(), "RAGTIME_FS=" + a.Home.Mount()},
		BinDir:   bin,
		Settings: func() mux.Settings { return paneSettings(a.Config.Get()) },
		Save:     func(state []byte) error { return a.Score.SetBlob(panesBlob, state) },
		Log:      a.Log,
	})
	if err := loadPanes(a); err != nil {
		return nil, err
	}
	stopFollowing := a.Config.Watch(a.Mux.ApplySettings)
	return func() {
		stopFollowing()
		if err := a.Mux.Close(); err != nil {
			a.Log.Error("cannot stop the panes", "error", err)
		}
	}, nil
}

// loadPanes sets a layout that it cannot read aside, since the records in the
// same database matter more than the windows.
func loadPanes(a *app.App) error {
	state, err := a.Score.Blob(panesBlob)
	if err != nil || len(state) == 0 {
		return err
	}
	if err := a.Mux.Restore(state); err != nil {
		a.Log.Error("starting with no panes", "error", err, "kept as", panesBlob+".damaged")
		return a.Score.SetBlob(panesBlob+".damaged", state)
	}
	return nil
}

// restorePanes comes last, so that the panes find every other part running.
func restorePanes(a *app.App) (stop func(), err error) {
	a.Mux.Revive()
	return func() {}, nil
}

func paneSettings(c *config.Config) mux.Settings {
	return mux.Settings{
		Shell:         c.ShellArgv(),
		Emulator:      term.Kind(c.Emulator),
		Scrollback:    c.Scrollback,
		LogLimit:      int64(c.Retention.OutputMB) << 20,
		KeepClosed:    c.Retention.ExitedSessions,
		KeepClosedFor: c.Retention.ExitedFor,
	}
}

// linkRunningBinary gives rt a directory of its own. To lead the PATH with the
// binary's real directory would put all that is in it before the user's choices.
func linkRunningBinary(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	link := filepath.Join(dir, "rt")
	if target, _ := filepath.EvalSymlinks(link); target == self {
		return nil
	}
	_ = os.Remove(link) // if it stays, Symlink says so
	return os.Symlink(self, link)
}
