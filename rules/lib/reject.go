package lib

// reject(why, code="rejected") refuses the event. Nothing that any rule did for it is kept, and why
// goes to whoever asked, to the errors file and to the log. On a tool call it is a denial.
//
// code chooses the error that a file operation gets: rejected (EPERM), invalid (EINVAL), exists
// (EEXIST), not-found (ENOENT), read-only (EACCES), busy (EBUSY) or stale (ESTALE).

import (
	"slices"

	"go.starlark.net/starlark"

	"ragtime/rules/yamlfile"
	"ragtime/score"
)

// Refusal is the error of a script that refused its event on purpose.
type Refusal struct {
	Code score.Code
	Why  string
}

func (r *Refusal) Error() string { return r.Why }

func reject(c call) (starlark.Value, error) {
	var why message
	code := string(score.Rejected)
	if err := c.unpack("why", &why, "code?", &code); err != nil {
		return nil, err
	}
	codes := []string{
		string(score.Rejected), string(score.Invalid), string(score.Exists), string(score.NotFound),
		string(score.ReadOnly), string(score.Busy), string(score.Stale), string(score.Failed),
	}
	if !slices.Contains(codes, code) {
		return c.fail("unknown code %q; %s", code, yamlfile.Hint(code, codes))
	}
	return nil, &Refusal{score.Code(code), string(why)}
}
