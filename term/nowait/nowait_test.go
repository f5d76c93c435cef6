package nowait

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func TestReadFileGivesDataDeadlinesAndTheEnd(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	buffer := make([]byte, 8)
	_ = r.SetReadDeadline(time.Now().Add(time.Millisecond))
	if _, err := ReadFile(r, buffer); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	_ = r.SetReadDeadline(time.Time{})
	go func() { _, _ = w.WriteString("key"); w.Close() }()
	if n, err := ReadFile(r, buffer); err != nil || string(buffer[:n]) != "key" {
		t.Errorf("read %q, %v", buffer[:n], err)
	}
	if _, err := ReadFile(r, buffer); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestADescriptorThatBlocksDoesNotStopTheCollector(t *testing.T) {
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(ends[0])
	defer syscall.Close(ends[1])
	read := make(chan int)
	go func() { n, _ := Read(ends[0], make([]byte, 8)); read <- n }()
	for range 5 {
		runtime.GC()
	}
	if n, err := Write(ends[1], []byte("key")); err != nil || <-read != n {
		t.Errorf("wrote %d, %v", n, err)
	}
}
