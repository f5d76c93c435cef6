package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const inputTokens, outputTokens = 12_000, 20

type object = map[string]any

// body has the fields of all the APIs' requests.
type body struct {
	Model string
	Tools []any
	Text  struct{ Format any }

	System, Instructions, SystemInstruction any
	Messages, Input, Contents               []object
}

// isMainLoop is false for a request for a title or the like.
func (b body) isMainLoop() bool {
	if b.Input != nil {
		return b.Text.Format == nil
	}
	// Qwen Code suggests a prompt and takes notes after a turn, and offers tools for both.
	r := b.request()
	return len(b.Tools) > 0 && !strings.Contains(r.News, "[SUGGESTION MODE") && !strings.Contains(r.All, "memory extraction subagent")
}

func (b body) request() Request {
	var all, news strings.Builder
	collect(&all, []any{b.System, b.Instructions, b.SystemInstruction})
	for _, item := range slices.Concat(b.Messages, b.Input, b.Contents) {
		collect(&all, item)
		if item["role"] == "assistant" || item["role"] == "model" || item["type"] == "custom_tool_call" || item["type"] == "function_call" {
			news.Reset()
		} else {
			collect(&news, item)
		}
	}
	return Request{All: all.String(), News: news.String()}
}

func collect(out *strings.Builder, value any) {
	switch v := value.(type) {
	case string:
		if strings.HasPrefix(v, "<hook_prompt") { // Codex wraps a hook's text in XML
			v = html.UnescapeString(v)
		}
		out.WriteString(v + "\n")
	case []any:
		for _, item := range v {
			collect(out, item)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			collect(out, v[key])
		}
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value) // maps of strings and numbers
	return string(data)
}

func anthropicEvents(step Step, model string, call int) []object {
	if step.Shell != "" {
		step.Tool, step.Input = "Bash", object{"command": step.Shell}
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.Text}, "end_turn"
	if step.Tool != "" {
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", call), "name": step.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(step.Input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", call), "type": "message", "role": "assistant", "model": model, "content": []any{},
			"usage": object{"input_tokens": inputTokens, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}},
		{"type": "message_stop"},
	}
}

func openAIEvents(step Step, call int) []object {
	item := object{
		"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", call),
		"content": []object{{"type": "output_text", "text": step.Text}},
	}
	if step.Shell != "" {
		args := object{"cmd": step.Shell}
		if step.Escalate {
			args["sandbox_permissions"], args["justification"] = "require_escalated", "the test asks"
		}
		step.Script = "text(await tools.exec_command(" + encode(args) + "))"
	}
	if step.Script != "" {
		item = object{"type": "custom_tool_call", "call_id": fmt.Sprint("call_", call), "name": "exec", "input": step.Script}
	}
	if step.Tool != "" {
		item = object{
			"type": "function_call", "call_id": fmt.Sprint("call_", call), "namespace": step.Namespace, "name": step.Tool,
			"arguments": encode(step.Input),
		}
	}
	id := fmt.Sprint("resp_", call)
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	}
}

func chatEvents(step Step, b body, call int) []object {
	if step.Shell != "" {
		step.Tool, step.Input = "bash", object{"command": step.Shell, "description": "a step"}
		if strings.Contains(encode(b.Tools), `"name":"run_shell_command"`) {
			step.Tool = "run_shell_command"
		}
	}
	delta, finish := object{"role": "assistant", "content": step.Text}, "stop"
	if step.Tool != "" {
		function := object{"name": step.Tool, "arguments": encode(step.Input)}
		delta = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": fmt.Sprint("call_", call), "type": "function", "function": function}}}
		finish = "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": fmt.Sprint("chat_", call), "object": "chat.completion.chunk", "created": 1, "model": b.Model, "choices": []object{choice}}
	}
	last := chunk(object{"index": 0, "delta": object{}, "finish_reason": finish})
	last["usage"] = object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
	return []object{chunk(object{"index": 0, "delta": delta}), last}
}

// limitError sets the headers and returns the body by which each API tells of a usage limit.
func limitError(header http.Header, path string, until time.Time) object {
	wait := int(time.Until(until).Seconds())
	switch {
	case strings.HasSuffix(path, "/messages"):
		header.Set("X-Should-Retry", "false")
		header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		header.Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(until.Unix()))
		return object{"type": "error", "error": object{"type": "rate_limit_error", "message": "mock limit"}}
	case strings.HasSuffix(path, "/responses"):
		return object{"error": object{"type": "usage_limit_reached", "plan_type": "plus", "resets_at": until.Unix()}}
	case strings.HasSuffix(path, "/chat/completions"):
		header.Set("X-Should-Retry", "false")
		header.Set("Retry-After", fmt.Sprint(wait))
		message := "Usage limit reached: quota exceeded. It will reset at " + until.UTC().Format("01-02 15:04:05 UTC.")
		return object{"error": object{"type": "usage_limit_reached", "message": message}}
	}
	return object{"error": object{"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "mock limit", "details": []object{
		{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "domain": "cloudcode-pa.googleapis.com", "reason": "QUOTA_EXHAUSTED"},
		{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprint(wait, "s")},
	}}}
}

func geminiAnswer(step Step) object {
	if step.Shell != "" {
		step.Tool, step.Input = "run_shell_command", object{"command": step.Shell}
	}
	part := object{"text": step.Text}
	if step.Tool != "" {
		part = object{"functionCall": object{"name": step.Tool, "args": step.Input}}
	}
	return object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP", "index": 0}},
		"usageMetadata": object{"promptTokenCount": cmp.Or(step.Tokens, inputTokens), "candidatesTokenCount": outputTokens},
	}
}
