package lib

// json reads and writes JSON text. Integers of any size, floats and Unicode come back as they were written.
//
//	json.decode(text[, default])   default, if given, stands for text that is not JSON
//	json.encode(value)             compact, with sorted keys

import (
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

func jsonModule() *starlarkstruct.Module {
	return module("json", map[string]function{"decode": decode, "encode": encode})
}

func decode(c call) (starlark.Value, error) {
	var text string
	var fallback starlark.Value
	if err := c.unpack("text", &text, "default?", &fallback); err != nil {
		return nil, err
	}
	value, err := c.codec.Decode([]byte(text))
	switch {
	case err == nil:
		return value, nil
	case fallback != nil:
		return fallback, nil
	}
	return c.done(err)
}

func encode(c call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.unpack("value", &value); err != nil {
		return nil, err
	}
	text, err := c.codec.Encode(value)
	if err != nil {
		return c.done(err)
	}
	return starlark.String(text), nil
}
