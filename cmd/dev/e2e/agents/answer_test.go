package agents

import (
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// asks waits for a dialog with this text in it, whose token is not that of the one before.
func asks(r *rig.Rig, p sessions.Pane, text, before string) (token string) {
	r.T.Helper()
	p.Until("it asks about "+text, func() bool {
		if !strings.Contains(r.Try("answer", p.Name).Stdout, text) {
			return false
		}
		token = rig.JSON[agent.Question](r, "answer", p.Name, "--json").Token
		return token != before
	})
	return token
}

func TestAnAnswerIsForOneDialogOnly(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	r.Fails(1, "no permission dialog: its state is idle", "answer", "a", "yes")
	r.Fails(2, "yes or no", "answer", "a", "always")

	p.Submit("ask: echo x >>ran\nask: echo x >>ran\nask: touch refused")
	first := asks(r, p, "echo x >>ran", "")
	if out := r.Run("answer", "a", "yes", "--dialog", first); !strings.Contains(out, "echo x >>ran") {
		t.Errorf("it did not show what it allowed: %s", out)
	}
	second := asks(r, p, "echo x >>ran", first)
	r.Fails(1, "changed or gone", "answer", "a", "yes", "--dialog", first)
	want(t, "what ran", r.Sh("cat ran"), "x")

	p.Keys("\r")
	asks(r, p, "touch refused", second)
	r.Fails(1, "changed or gone", "answer", "a", "yes", "--dialog", second)
	r.Run("answer", "a", "No", "use", "the", "Makefile")
	p.Receives("from human]\nI refused what you asked to do: use the Makefile")
	want(t, "whether the refused command ran", r.TrySh("test -e refused").Code == 0, false)
}

func TestADialogThatIsSlowToGoDoesNotPassForTheNext(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	p.Submit("lag:\nask: true\nthink: sleep 0.5")
	r.Run("answer", "a", "yes", "--dialog", asks(r, p, "true", ""))
	r.Fails(1, "no permission dialog", "answer", "a")
}

func TestAnAgentThatStopsHasItsLastWordsInItsItem(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	answer := "It starts here. " + strings.Repeat("It goes on. ", 500) + "Shall I use cents?"
	r.Run("send", "a", "say: "+answer)
	rig.Matches(t, `finished .* a asks: ….* Shall I use cents\?`, func() string { return r.Run("needs") })
	r.Run("stop")
	r.Run("start")
	if kept := p.Status().LastAnswer; !strings.HasPrefix(kept, "It starts here.") || !strings.HasSuffix(kept, "cents?") {
		t.Errorf("its last answer is %q", kept)
	}
}

func TestAnAnswerWhoseHookComesAfterTheScreenHasRestedReachesTheItem(t *testing.T) {
	r := newRig(t)
	r.Sh("mkfifo late")
	p, needs := sessions.StandIn(r, "a"), func() string { return r.Run("needs") }
	busy(r, p, "rest:\nthink: cat late\nsay: Shall I use cents?")()
	rig.Matches(t, `a has finished its turn$`, needs)
	r.Sh(": >late")
	rig.Matches(t, `a asks: Shall I use cents\?$`, needs)
}

func TestAnAnswerThatOnlyTheScreenGivesIsFollowedUntilItIsDrawn(t *testing.T) {
	r := newRig(t)
	r.Write(filepath.Join(r.Home, "config.yaml"), `agents: {claude: {last_words: '❯.*\n──.*\n((?s).*)'}}`)
	r.Sh("mkfifo first second third")
	p, needs := sessions.StandIn(r, "a", "--no-wake"), func() string { return r.Run("needs") }
	p.Submit("draw: cat first\ndraw: cat second\ndraw: cat third")
	rig.Matches(t, `a has finished its turn$`, needs)
	r.Sh("echo The cart is done. >first")
	rig.Matches(t, `a says: The cart is done\.$`, needs)
	r.Run("restart")
	r.Sh("echo Shall I use cents? >second")
	rig.Matches(t, `a asks: The cart is done\. Shall I use cents\?$`, needs)

	p.Keys("/help")
	p.Shows("/help")
	r.Sh("echo These are the commands. >third")
	p.Shows("the commands")
	r.Run("send", "a", "held, at a look that comes after all that")
	p.Holds("draft")
	want(t, "its last answer", p.Status().LastAnswer, "The cart is done.\nShall I use cents?")
}
