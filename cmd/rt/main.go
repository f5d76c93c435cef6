// Rt is Ragtime: a terminal multiplexer for coding agents, with a filesystem through which they share work.
package main

import (
	"os"

	"ragtime/cmd/cli"
	"ragtime/cmd/command"
	"ragtime/cmd/server"
	"ragtime/cmd/verbs"
)

func main() {
	serve := command.New(
		command.Spec{Name: "server", Summary: "Be the server; rt starts it by itself", Where: command.Local, Hidden: true},
		func(call *command.Call, _ command.NoArgs) error { return server.Run(call.Home, call.Commands) })
	os.Exit(cli.Main(verbs.Table().With(serve), os.Args[1:]))
}
