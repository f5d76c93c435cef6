package verbs

import (
	"errors"
	"os"
	"runtime"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "status", Summary: "Say whether the server runs and the tree is mounted", Where: command.Local,
		Help: "It exits with 1 if no server is running.",
	}, status)
	declare(command.Spec{Name: "server-status", Summary: "Answer rt status", Hidden: true, Repeats: true},
		func(call *command.Call, args command.Query) error {
			if args.JSON {
				return call.PrintJSON(statusOf(call.App))
			}
			return statusOf(call.App).print(call)
		})
}

type serverStatus struct {
	Running    bool      `json:"running"`
	PID        int       `json:"pid,omitempty"`
	Version    string    `json:"version,omitempty"`
	Started    time.Time `json:"started,omitzero"`
	Home       string    `json:"home"`
	Mount      string    `json:"mount"`
	Mounted    bool      `json:"mounted"`
	MountError string    `json:"mount_error,omitempty"`
	Sessions   int       `json:"sessions"`
	Goroutines int       `json:"goroutines,omitempty"`
	Problems   []string  `json:"problems,omitempty"`
}

func status(call *command.Call, args command.Query) error {
	words := []string{"server-status"}
	if args.JSON {
		words = append(words, "--json")
	}
	err := client.Run(call.Context, call.Home, client.Request{Words: words, Stdout: call.Stdout})
	if args.JSON && errors.Is(err, client.ErrNoServer) {
		return errors.Join(err, call.PrintJSON(serverStatus{Home: string(call.Home), Mount: call.Home.Mount()}))
	}
	return err
}

func statusOf(a *app.App) serverStatus {
	mount := a.Mount.Status()
	s := serverStatus{
		Running: true, PID: os.Getpid(), Version: app.Version(), Started: a.Started, Home: string(a.Home),
		Mount: a.Home.Mount(), Mounted: mount.Mounted, MountError: mount.Reason, Sessions: len(a.Agents.List()),
		Goroutines: runtime.NumGoroutine(), Problems: a.Rules.Problems(),
	}
	if err := a.Config.Problem(); err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	return s
}

func (s serverStatus) print(call *command.Call) error {
	call.Printf("server    running, pid %d, since %s\nhome      %s\n", s.PID, s.Started.Format(time.DateTime), term.SafeLine(s.Home))
	if s.Mounted {
		call.Printf("tree      mounted at %s\n", term.SafeLine(s.Mount))
	} else {
		call.Printf("tree      %s\n", term.SafeLine(s.MountError))
	}
	call.Printf("sessions  %d\n", s.Sessions)
	for _, problem := range s.Problems {
		call.Printf("problem   %s\n", term.SafeLine(problem))
	}
	return nil
}
