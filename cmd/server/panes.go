package server

import (
	"path/filepath"

	"ragtime/cmd/app"
	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux"
	"ragtime/term"
	"ragtime/term/pty"
)

// panesBlob names the stored layout.
const panesBlob = "panes"

func startPanes(a *app.App) (stop func(), err error) {
	pty.UseLauncher(a.Home.Program())
	resolved, err := filepath.EvalSymlinks(string(a.Home))
	if err != nil {
		return nil, err
	}
	a.Mux = mux.New(mux.Options{
		LogDir: a.Home.Logs(),
		Keeper: a.Keeper,
		Env:    []string{"RAGTIME_SOCKET=" + a.Home.Socket(), "RAGTIME_FS=" + a.Home.Mount()},
		BinDir: a.Home.Bin(),
		EnvAt:  func(dir string) []string { return worktree.EnvAt(a.Home, dir) },
		Mount:  home.Home(resolved).Mount(),
		MountHas: func(dir string) bool {
			info, err := a.Score.Stat(dir)
			return err == nil && info.Dir && a.Mount.Status().Mounted
		},
		Settings: func() mux.Settings { return paneSettings(a.Config.Get()) },
		Save:     func(state []byte) error { return a.Score.SetBlob(panesBlob, state) },
		Log:      a.Log,
	})
	if err := loadPanes(a); err != nil {
		return nil, err
	}
	a.Mux.Adopt()
	stopFollowing := a.Config.Watch(a.Mux.ApplySettings)
	return func() {
		stopFollowing()
		leave := a.Mux.Leave
		if a.Keeper.Stopping() {
			leave = a.Mux.Close
		}
		if err := leave(); err != nil {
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
	// Only now, so that a new program which cannot start leaves the last one for the keeper to go back to.
	if err := a.Home.KeepProgram(); err != nil {
		return nil, err
	}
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
