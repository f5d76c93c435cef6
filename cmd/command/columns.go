package command

import (
	"bufio"
	"errors"
	"io"
	"text/tabwriter"
)

// Columns lines up cells that are parted by tabs.
type Columns struct {
	*tabwriter.Writer
	out *bufio.Writer // or each cell, and each gap, would be a message on the socket
}

// NewColumns holds what it is given until Flush.
func NewColumns(to io.Writer) Columns {
	out := bufio.NewWriterSize(to, 64<<10)
	return Columns{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), out}
}

// Flush writes the lines so far.
func (c Columns) Flush() error { return errors.Join(c.Writer.Flush(), c.out.Flush()) }
