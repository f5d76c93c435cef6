package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// result is one row: a measurement of Ragtime and, in the same unit, of a peer.
type result struct {
	what     string
	unit     string
	ours     float64
	peerName string
	peer     float64
	// At most one target is set.
	atMost  float64 // of ours / peer
	atLeast float64 // of ours / peer
	ceiling float64 // of ours
}

func (r result) print() {
	peer, outcome, target, met := "", "", "", true
	ratio := r.ours / r.peer
	if r.peerName != "" {
		peer = fmt.Sprintf("%s %s %s", r.peerName, figure(r.peer), r.unit)
	}
	if r.peer != 0 {
		outcome = fmt.Sprintf("%.2f x", ratio)
	}
	switch {
	case r.atMost != 0:
		target, met = fmt.Sprintf("at most %g x", r.atMost), ratio <= r.atMost
	case r.atLeast != 0:
		target, met = fmt.Sprintf("at least %g x", r.atLeast), ratio >= r.atLeast
	case r.ceiling != 0:
		target, met = fmt.Sprintf("at most %g %s", r.ceiling, r.unit), r.ours <= r.ceiling
	}
	if !met {
		target += ": **missed**"
	}
	fmt.Printf("| %s | %s %s | %s | %s | %s |\n", r.what, figure(r.ours), r.unit, peer, outcome, target)
}

// figure keeps three significant digits, with no exponent.
func figure(v float64) string {
	if v == 0 {
		return "0"
	}
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(math.Abs(v))))), 64)
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
