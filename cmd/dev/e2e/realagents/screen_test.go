//go:build agents && linux

package realagents

import (
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
)

func TestClaudesDialogShowsWholeOnASmallScreenAndItsTurnIsTraced(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := l.start("claude")
	l.Run("pane", "split", "right", "--pane", "claude")
	screen := l.Terminal(80, 24, "rt")
	screen.Wait(`○ claude`)
	l.model.Script(mockmodel.Step{Shell: "touch made-with-consent"}, mockmodel.Step{Text: "It is made."})
	p.Submit("make it")
	screen.Wait(`! claude +needs you`)
	screen.Keys("C-b", "!")
	screen.Wait(`^ *touch made-with-consent(?s:.*)^ *Do you want to proceed\?(?s:.*)1\. Yes(?s:.*)(?i)esc to cancel`)
	p.Until("it takes the answer", func() bool { screen.Keys("Enter"); return l.made("made-with-consent") })
	screen.Wait(`AGENTS`)
	rig.Matches(t, `prompt +make it.*\n.*Bash +touch made-with-consent +→ ok(?s:.*)answer +It is made\.`, func() string { return l.Run("log", "--agent", "claude") })
}
