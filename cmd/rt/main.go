// Rt is Ragtime: a terminal multiplexer for coding agents, with a filesystem through which they share work.
package main

import (
	"os"

	"ragtime/cmd/cli"
	"ragtime/cmd/command"
	"ragtime/cmd/server"
	"ragtime/cmd/verbs"
)

type serverArgs struct {
	Kept bool `flag:"kept" help:"the keeper is on descriptor 3"`
}

type keeperArgs struct {
	Server int `flag:"server" help:"the pid of the server that is on descriptor 3"`
}

func main() {
	serve := command.New(
		command.Spec{Name: "server", Summary: "Be the server; rt starts it by itself", Where: command.Local, Hidden: true},
		func(call *command.Call, args serverArgs) error {
			return server.Run(call.Home, call.Commands, args.Kept)
		})
	keep := command.New(
		command.Spec{Name: "keeper", Summary: "Be the parent of the panes and of the server", Where: command.Local, Hidden: true},
		func(call *command.Call, args keeperArgs) error { return server.Keep(call.Home, args.Server) })
	os.Exit(cli.Main(verbs.Table().With(serve, keep), os.Args[1:]))
}
