package command

import (
	"fmt"
	"io"
	"strings"

	"ragtime/rules/yamlfile"
)

// ReadText returns the text of the caller's file, or for "-" of its standard input, as UTF-8 with
// Unix line ends. A call can read one such file.
func (c *Call) ReadText(file string, limit int) (string, error) {
	if c.Open == nil {
		return "", fmt.Errorf("only rt in a shell can read %s", InputName(file))
	}
	in := c.Stdin
	if file != "-" {
		in = c.Open(c.Caller.Abs(file))
	}
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", InputName(file), limit>>20)
	}
	text, err := yamlfile.Decode(InputName(file), data)
	if before, _, binary := strings.Cut(text, "\x00"); binary {
		return "", fmt.Errorf("%s:%d: this is not text: save the file as UTF-8", InputName(file), 1+strings.Count(before, "\n"))
	}
	if err == nil && strings.TrimSpace(text) == "" { // as a command that failed leaves it
		return "", fmt.Errorf("%s is empty", InputName(file))
	}
	return text, err
}

// InputName is what messages call a file that ReadText reads.
func InputName(file string) string {
	if file == "-" {
		return "standard input"
	}
	return file
}
