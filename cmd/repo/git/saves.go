package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"ragtime/term/rescue"
)

// Git looks at all files first, and then replaces each without another look, which a filter can put off for minutes.
// A save in place shows in the move's link to the file. But most editors put a new file there, and only this sees those.

// mostSaves bounds the files that are held open, most of which are git's own.
const mostSaves = 1000

// A save is a file that has turned up at one of the move's paths. It is open, so it can be read once git has deleted it.
type save struct {
	i    int // among the move's files
	file *os.File
	info os.FileInfo
}

// keepingSaves has git write the files. One that it has deleted, and that the user saved meanwhile, becomes the move's
// kept file. So it counts as an edit in the way, and is put back.
func (m *move) keepingSaves(ctx context.Context, write func() error) error {
	last := make([]os.FileInfo, len(m.Files))
	for i, f := range m.Files {
		last[i], _ = os.Lstat(m.path(f)) // there may be none
	}
	var saves []save
	var looking sync.WaitGroup
	written := make(chan struct{})
	looking.Go(rescue.Func("looking for saved files", func() {
		for pause := 10 * time.Millisecond; ; {
			select {
			case <-written:
				return
			case <-time.After(pause):
			}
			began := time.Now()
			saves = m.addSaves(saves, last)
			pause = max(10*time.Millisecond, 4*time.Since(began))
		}
	}))
	err := write()
	close(written)
	looking.Wait()
	matches := bytes.Equal
	if err != nil { // git may have stopped within a file
		matches = bytes.HasPrefix
	}
	for _, s := range saves {
		err = errors.Join(err, m.keepIfLost(ctx, s, matches), s.file.Close())
	}
	return err
}

// addSaves adds the files that are new since the last look.
func (m *move) addSaves(saves []save, last []os.FileInfo) []save {
	for i, f := range m.Files {
		info, err := os.Lstat(m.path(f))
		if err != nil || !info.Mode().IsRegular() || os.SameFile(info, last[i]) || throughLink(m.Top, f.Path) || len(saves) == mostSaves {
			continue
		}
		if file, err := os.OpenFile(m.path(f), os.O_RDONLY|syscall.O_NOFOLLOW, 0); err == nil {
			last[i], _ = file.Stat() // it is open
			saves = append(saves, save{i, file, last[i]})
		}
	}
	return saves
}

func (m *move) keepIfLost(ctx context.Context, s save, matches func(want, got []byte) bool) error {
	f := m.Files[s.i]
	if now, err := os.Lstat(m.path(f)); err == nil && os.SameFile(now, s.info) {
		return nil
	}
	data, err := io.ReadAll(s.file)
	if err != nil || f.New.IsFile() && m.writes(ctx, s.i, f, data, matches) { // then it was git's, and the user has saved over that
		return err
	}
	if err := WriteFile(m.kept(s.i), data); err != nil {
		return err
	}
	return os.Chmod(m.kept(s.i), s.info.Mode().Perm())
}
