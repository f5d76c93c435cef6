package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/creack/pty"

	"ragtime/cmd/home"
	"ragtime/score"
)

// fileTree is a folder with inbox/ and pending/ in it, however it is served.
type fileTree struct {
	dir   string
	close func() error
}

func filledName(n int) string { return fmt.Sprintf("task-%06d", n) }

func plainTree(b *bench, files int) (fileTree, error) {
	dir, err := os.MkdirTemp(b.dir, "plain")
	if err != nil {
		return fileTree{}, err
	}
	err = errors.Join(os.Mkdir(filepath.Join(dir, "inbox"), 0o700), os.Mkdir(filepath.Join(dir, "pending"), 0o700))
	for n := 0; n < files && err == nil; n++ {
		err = os.WriteFile(filepath.Join(dir, "pending", filledName(n)+".json"), []byte(filledBody), 0o600)
	}
	return fileTree{dir, func() error { return nil }}, err
}

func emptyFUSETree(b *bench, files int) (fileTree, error) {
	dir, err := os.MkdirTemp(b.dir, "empty")
	if err != nil {
		return fileTree{}, err
	}
	server := exec.Command(b.self, "empty-fuse", dir, strconv.Itoa(files))
	server.Stderr = os.Stderr
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return fileTree{}, err
	}
	_, err = bufio.NewReader(out).ReadString('\n')
	return fileTree{dir, func() error { return errors.Join(in.Close(), server.Wait()) }}, err
}

// ragtimeTree is tasks/ on a server with the built-in rules and so many pending tasks.
func ragtimeTree(b *bench, tasks int, attached bool) (fileTree, error) {
	dir, err := os.MkdirTemp(b.dir, "home")
	if err != nil {
		return fileTree{}, err
	}
	h := home.Home(dir)
	if err := fillTasks(h, tasks); err != nil {
		return fileTree{}, err
	}
	rt := func(args ...string) *exec.Cmd {
		cmd := exec.Command(b.rt, args...)
		cmd.Dir = b.dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "RAGTIME_HOME=" + dir, "SHELL=/bin/sh", "TERM=xterm-256color"}
		return cmd
	}
	tree := fileTree{filepath.Join(h.Mount(), "tasks"), rt("stop").Run}
	if out, err := rt("mount").CombinedOutput(); err != nil {
		return tree, errors.Join(fmt.Errorf("%w: %s", err, out), tree.close())
	}
	if _, err := os.ReadDir(filepath.Join(tree.dir, "inbox")); err != nil { // gives tasks/ its index
		return tree, errors.Join(err, tree.close())
	}
	if attached {
		if err := attachUI(rt()); err != nil {
			return tree, errors.Join(err, tree.close())
		}
	}
	return tree, nil
}

// attachUI returns once the sidebar shows. The client ends with its server.
func attachUI(client *exec.Cmd) error {
	terminal, err := pty.StartWithSize(client, &pty.Winsize{Cols: 200, Rows: 50})
	if err != nil {
		return err
	}
	screen := &userTerminal{who: inRagtime, master: terminal, fd: int(terminal.Fd())}
	screen.await("TASKS")
	go func() {
		_, _ = io.Copy(io.Discard, terminal)
		_, _ = client.Wait(), terminal.Close()
	}()
	return screen.err
}

// taskFiller answers an event by storing so many pending tasks.
type taskFiller int

func (count taskFiller) Handle(tx *score.Tx, e *score.Event) (_ score.Response, err error) {
	for n := 0; n < int(count) && e.Depth == 0 && err == nil; n++ {
		_, err = tx.Upsert(score.Key{Table: "tasks", ID: filledName(n)}, score.Object{"title": "Implement login page", "state": "pending"})
	}
	return score.Response{}, err
}

func fillTasks(h home.Home, tasks int) error {
	s, err := score.Open(score.Options{Database: h.Database()})
	if err != nil {
		return err
	}
	if err = s.Declare(taskFiller(tasks), nil, nil); err == nil {
		_, err = s.Fire(score.Event{Type: "fill", Actor: score.Actor{Name: score.Human}})
	}
	return errors.Join(err, s.Close())
}
