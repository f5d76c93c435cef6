package layout

import (
	"errors"
	"strconv"
	"strings"
)

// Length is a number of cells, or a percentage. The zero Length means that none was given.
type Length struct {
	N       int
	Percent bool
}

// Of is the length in cells, where whole is 100%.
func (l Length) Of(whole int) int {
	if l.Percent {
		return whole * l.N / 100
	}
	return l.N
}

// Set reads a length such as "20" or "30%". With String and Type, it makes a Length a flag.
func (l *Length) Set(text string) error {
	digits, percent := strings.CutSuffix(text, "%")
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || n == 0 || percent && n > 100 {
		return errors.New("write a number of cells, or 1% to 100%")
	}
	*l = Length{int(n), percent}
	return nil
}

func (l *Length) String() string {
	if l.Percent {
		return strconv.Itoa(l.N) + "%"
	}
	return strconv.Itoa(l.N)
}

// Type names the kind of flag.
func (*Length) Type() string { return "SIZE" }
