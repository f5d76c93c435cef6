package score_test

import (
	"fmt"
	"os"
	"testing"

	"ragtime/score"
	"ragtime/score/scoretest"
)

func TestRandomOperationsAgreeWithTheModel(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, _ := scoretest.Open(t, scoretest.Plain)
			scoretest.CheckModel(t, direct{s}, seed, 500)
		})
	}
}

type direct struct{ s *score.Score }

func (d direct) Write(actor, path string, chunks []string) error {
	h, err := d.s.OpenFile(score.Actor{Name: actor, Process: os.Getpid()}, path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	defer h.Close()
	for _, chunk := range chunks {
		if err := h.WriteAt([]byte(chunk), h.Size()); err != nil {
			return err
		}
	}
	return h.Flush(true)
}

func (d direct) Rename(actor, from, to string) error {
	return d.s.Rename(score.Actor{Name: actor, Process: os.Getpid()}, from, to, false)
}

func (d direct) Remove(actor, path string) error {
	return d.s.Remove(score.Actor{Name: actor, Process: os.Getpid()}, path)
}

func (d direct) Read(path string) (string, error) {
	data, err := d.s.ReadFile(path)
	return string(data), err
}

func (d direct) List(dir string) (names []string, err error) {
	entries, err := d.s.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names, err
}
