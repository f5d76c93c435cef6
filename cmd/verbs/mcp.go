package verbs

import (
	"ragtime/cmd/agents/mcp"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

func init() {
	declare(command.Spec{
		Name: "mcp", Summary: "Serve the tools of rt tool to an agent CLI, over MCP on standard input and output", Where: command.Local,
		Help: "While there is no mount, an agent that starts in a pane is given this server.",
	}, func(call *command.Call, _ command.NoArgs) error {
		return mcp.Serve(call.Context, client.HookHome(call.Home), call.Stdin, call.Stdout)
	})
}
