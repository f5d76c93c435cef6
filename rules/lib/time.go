package lib

// time counts in whole milliseconds, as updated_at does.
//
//	time.now()            since 1970
//	time.duration(text)   the length of "90s", "5m" or "1h30m"
//	time.format(ms)       as "2026-01-31T09:30:00Z"
//	time.parse(text)      the reverse, in any time zone

import (
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

func timeModule() *starlarkstruct.Module {
	return module("time", map[string]function{"now": now, "duration": duration, "format": formatTime, "parse": parseTime})
}

func now(c call) (starlark.Value, error) {
	return starlark.MakeInt64(c.Now().UnixMilli()), c.unpack()
}

func duration(c call) (starlark.Value, error) {
	var text string
	if err := c.unpack("text", &text); err != nil {
		return nil, err
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return c.fail("%q is not a duration such as 30s, 5m or 24h", text)
	}
	return starlark.MakeInt64(d.Milliseconds()), nil
}

func formatTime(c call) (starlark.Value, error) {
	var ms int64
	if err := c.unpack("ms", &ms); err != nil {
		return nil, err
	}
	return starlark.String(time.UnixMilli(ms).UTC().Format(time.RFC3339)), nil
}

func parseTime(c call) (starlark.Value, error) {
	var text string
	if err := c.unpack("text", &text); err != nil {
		return nil, err
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return c.fail("%q is not a time such as 2026-01-31T09:30:00Z", text)
	}
	return starlark.MakeInt64(t.UnixMilli()), nil
}
