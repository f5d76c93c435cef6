// Package mcp serves the tools over the Model Context Protocol. An agent CLI starts such a
// server outside its sandbox, from where the socket can be reached.
package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ragtime/cmd/agents/tools"
	"ragtime/cmd/app"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
)

// patience is the longest that an agent waits for a server that does not answer.
const patience = 15 * time.Second

const instructions = "Ragtime's tree of tasks and messages, which the agents and the human share. " +
	"Paths start at its top. Read README.md to learn it; where that says ls, cat, mv or rm, use list, read, move or remove."

// Serve answers requests until the input ends. Each call is an `rt tool` on the home's server,
// which knows the agent by this process, and alone decides what it may reach.
func Serve(ctx context.Context, h home.Home, in io.Reader, out io.Writer) error {
	return serve(ctx, in, out, func(ctx context.Context, words []string) (string, error) {
		var text strings.Builder
		request := client.Request{Words: append([]string{"tool", "--"}, words...), Stdout: &text, Timeout: patience, Env: []string{}}
		err := client.Run(ctx, h, request)
		return strings.TrimSuffix(text.String(), "\n"), err
	})
}

type runner func(ctx context.Context, words []string) (string, error)

func serve(ctx context.Context, in io.Reader, out io.Writer, run runner) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "ragtime", Version: app.Version()}, &sdk.ServerOptions{
		Instructions: instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // the list never changes
	})
	for _, tool := range tools.All() {
		server.AddTool(describe(tool), func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var text string
			words, err := wordsOf(tool, request.Params.Arguments)
			if err == nil {
				text, err = run(ctx, words)
			}
			if err != nil { // as a result, so that the model reads it
				_, text = command.Outcome(err)
			}
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil
		})
	}
	return server.Run(ctx, newLines(in, out))
}

func describe(tool tools.Tool) *sdk.Tool {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range tool.Params {
		property := &jsonschema.Schema{Type: p.Type(), Description: p.Help}
		if p.Object {
			property.AdditionalProperties = &jsonschema.Schema{}
		}
		schema.Properties[p.Name], schema.Required = property, append(schema.Required, p.Name)
	}
	return &sdk.Tool{
		Name: tool.Name, Description: tool.Summary, InputSchema: schema,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, OpenWorldHint: new(false)},
	}
}

// wordsOf spells a call as a command line. An object stays the text that it came as, so no number is rounded.
func wordsOf(tool tools.Tool, arguments json.RawMessage) ([]string, error) {
	var given map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return nil, fmt.Errorf("the arguments of %s must be an object", tool.Name)
	}
	words := []string{tool.Name}
	for _, p := range tool.Params {
		var word *string
		if value := string(given[p.Name]); p.Object && strings.HasPrefix(value, "{") {
			word = &value
		} else if json.Unmarshal(given[p.Name], &word) != nil || word == nil {
			return nil, fmt.Errorf("%s needs the %s %q: %s", tool.Name, p.Type(), p.Name, p.Help)
		}
		words = append(words, *word)
		delete(given, p.Name)
	}
	for name := range given {
		return nil, fmt.Errorf("%s takes no %.60q", tool.Name, name)
	}
	return words, nil
}
