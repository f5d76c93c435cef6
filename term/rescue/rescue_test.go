package rescue

import (
	"bytes"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestAPanicBecomesAnErrorAndIsLogged(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	if err := Call("a test", func() error { panic("boom") }); err == nil || err.Error() != "internal error: boom" {
		t.Errorf("got %v", err)
	}
	if text := log.String(); !strings.Contains(text, "panic in a test") || !strings.Contains(text, "rescue_test.go") {
		t.Errorf("the log lacks the work or its stack: %s", text)
	}
}

type lines chan string

func (l lines) Write(p []byte) (int, error) { l <- string(p); return len(p), nil }

func TestAPanicInAGoroutineOrATimerEndsOnlyThat(t *testing.T) {
	log := make(lines)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	Go("a goroutine", func() { panic(io.EOF) })
	After(0, "a timer", func() { panic(io.EOF) })
	if both := <-log + <-log; !strings.Contains(both, "panic in a goroutine") || !strings.Contains(both, "panic in a timer") {
		t.Errorf("logged: %s", both)
	}
}
