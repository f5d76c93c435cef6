// Testreport reads `go test -json` and prints failures, each skipped test with its reason, and the totals.
// Plain `go test` names no skipped test, and with -v it buries them.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

type event struct {
	Action, Package, Test, Output string
}

func main() {
	if !report(os.Stdin, os.Stdout, os.Getenv("CI") != "") {
		os.Exit(1)
	}
}

// report says whether the run passed. A run with no test did not; nor, if strict, did one with a skip.
func report(in io.Reader, out io.Writer, strict bool) bool {
	counts, broken := map[string]int{}, false
	held := map[[2]string][]string{}
	for decoder := json.NewDecoder(in); ; {
		var e event
		if err := decoder.Decode(&e); err != nil {
			broken = broken || err != io.EOF
			break
		}
		test := [2]string{e.Package, e.Test}
		switch e.Action {
		case "output", "build-output":
			if e.Test != "" && !strings.HasPrefix(e.Output, "=== ") {
				held[test] = append(held[test], e.Output)
			} else if e.Test == "" && e.Output != "PASS\n" && !strings.HasPrefix(e.Output, "? ") {
				fmt.Fprint(out, e.Output)
			}
		case "pass", "fail", "skip":
			broken = broken || e.Action == "fail"
			if e.Test != "" {
				counts[e.Action]++
			}
			if e.Action != "pass" {
				fmt.Fprint(out, strings.Join(held[test], ""))
			}
			delete(held, test)
		}
	}
	for _, cutShort := range held { // by a panic or a timeout
		fmt.Fprint(out, strings.Join(cutShort, ""))
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	return !broken && counts["pass"] > 0 && (!strict || counts["skip"] == 0)
}
