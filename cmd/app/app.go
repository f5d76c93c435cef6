// Package app is the parts of a running server, as commands and views see them.
package app

import (
	"log/slog"
	"sync/atomic"
	"time"

	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/rules"
	"ragtime/rules/jobs"
	"ragtime/score"
	"ragtime/score/fuse"
	"ragtime/term/keeper"
)

// App is filled in as the server starts, and not changed afterwards.
type App struct {
	Home    home.Home
	Log     *slog.Logger
	Config  *config.Live
	Keeper  *keeper.Link
	Started time.Time

	Score  *score.Score
	Mux    *mux.Mux
	Agents *agent.Registry
	Rules  *rules.Engine
	Jobs   *jobs.Runner
	Mount  *fuse.Mount

	Work *work.Service

	Attention attention.Queue
	// MountProblemRead is the last reason for having no mount that the user has read, at any terminal.
	MountProblemRead atomic.Pointer[string]
}
