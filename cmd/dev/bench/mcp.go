package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func init() { suites["mcp"] = benchMCP }

// benchMCP times an agent's calls of rt mcp, in turn with the rt fs commands that do the same.
func benchMCP(b *bench) error {
	a := agentBench{b, filepath.Join(b.dir, "home")}
	defer func() { _ = a.command(b.rt, "stop").Run() }()
	if out, err := a.command(b.rt, "start").CombinedOutput(); err != nil {
		return fmt.Errorf("rt start: %w: %s", err, out)
	}
	ctx, server := context.Background(), a.command(b.rt, "mcp")
	server.Stderr = os.Stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	byMCP := func(name, text string) error {
		for _, call := range []mcp.CallToolParams{
			{Name: "write", Arguments: map[string]string{"path": "tasks/inbox/" + name, "text": text}},
			{Name: "move", Arguments: map[string]string{"from": "tasks/inbox/" + name, "to": "tasks/done/"}},
			{Name: "read", Arguments: map[string]string{"path": "tasks/done/" + name}},
		} {
			if result, err := session.CallTool(ctx, &call); err != nil {
				return err
			} else if result.IsError {
				return fmt.Errorf("%s: %+v", call.Name, result.Content[0])
			}
		}
		return nil
	}
	byCommand := func(name, text string) error {
		for _, args := range [][]string{{"fs", "write", "tasks/inbox/" + name}, {"fs", "mv", "tasks/inbox/" + name, "tasks/done"}, {"fs", "cat", "tasks/done/" + name}} {
			cmd := a.command(b.rt, args...)
			cmd.Stdin = strings.NewReader(text)
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w: %s", args[1], err, out)
			}
		}
		return nil
	}
	for _, size := range []struct {
		name          string
		bytes, rounds int
		atMost        float64
	}{{"100 bytes", 100, 300, 1}, {"500 KB", 500_000, 30, 3}} {
		text := `{"title": "Bench", "body": "` + strings.Repeat("some text ", size.bytes/10) + `"}`
		var times [2][]float64
		for round := range a.scaled(size.rounds) {
			for i, way := range []func(name, text string) error{byMCP, byCommand} {
				start := time.Now()
				if err := way(fmt.Sprintf("t%d-%d-%d.json", size.bytes, round, i), text); err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(start).Seconds()*1000)
			}
		}
		result{
			what: "write, move and read a task of " + size.name + " through `rt mcp`, median", unit: "ms", ours: median(times[0]),
			peerName: "`rt fs`", peer: median(times[1]), atMost: size.atMost,
		}.print()
	}
	return nil
}
