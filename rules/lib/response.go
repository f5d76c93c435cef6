package lib

// response is the answer to a hook or a command.
//
//	response.approve(why="")        lets a tool call run without asking
//	response.ask(why="")            has the CLI ask the human
//	response.deny(why="")           refuses it, and tells the agent why
//	response.inject_context(text)   adds text to the agent's context
//	response.answer(value)          is the result of a command; the first answer stands
//
// Among several rules, deny beats ask and ask beats approve, whatever their order. On a file event,
// deny is reject, and approve allows a move into a directory that is not writable, or a write to a
// name that lives in another directory.

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"ragtime/score"
)

func responseModule() *starlarkstruct.Module {
	return module("response", map[string]function{
		"approve":        decide(score.Approve),
		"ask":            decide(score.Ask),
		"deny":           decide(score.Deny),
		"inject_context": injectContext,
		"answer":         answer,
	})
}

func strictness(d score.Decision) int {
	return slices.Index([]score.Decision{score.Approve, score.Ask, score.Deny}, d)
}

func decide(decision score.Decision) function {
	return func(c call) (starlark.Value, error) {
		var why message
		if err := c.unpack("why?", &why); err != nil {
			return nil, err
		}
		if decision == score.Deny {
			why = cmp.Or(why, message("denied by the rule "+c.Tx.Rule))
		}
		if decision == score.Deny && IsFileEvent(c.Event.Root().Type) {
			return nil, &Refusal{score.Rejected, string(why)}
		}
		if strictness(decision) > strictness(c.Response.Decision) {
			c.Response.Decision, c.Response.Reason = decision, string(why)
		}
		return starlark.None, nil
	}
}

func injectContext(c call) (starlark.Value, error) {
	var text message
	if err := c.unpack("text", &text); err != nil {
		return nil, err
	}
	if text != "" {
		c.Response.Context = append(c.Response.Context, string(text))
	}
	return starlark.None, nil
}

func answer(c call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.unpack("value", &value); err != nil {
		return nil, err
	}
	data, err := c.codec.FromStarlark(value)
	if c.Response.Value == nil {
		c.Response.Value = data
	}
	return c.done(err)
}
