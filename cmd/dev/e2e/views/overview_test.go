package views_test

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
)

func TestTheOverviewAndTheNeedsListAnswerWhatTheyShow(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	sessions.StandIn(r, "idle")
	p := sessions.StandIn(r, "ann")
	u := user{r, r.Terminal(45, 30, "rt overview")}
	u.Wait(`OVERVIEW +2 idle`)
	u.Keys("j", "m")
	u.Wait(`to ann`)
	u.Type("ask: echo once >>ran\r")
	u.Wait(`▸ ! needs you +ann(?s:.*)ann asks(?s:.*)echo once >>ran(?s:.*)y allow once`)
	rig.Matches(t, `AGENT.*\nann +needs you .*echo once`, func() string { return r.Run("ls") })
	u.Keys("y")
	rig.Matches(t, `\Aonce\s*\z`, func() string { return r.TrySh("cat ran").Stdout })
	u.WaitGone(`ann asks`)

	p.Submit("ask: touch refused")
	u.Keys("C-b", "N")
	u.Wait(`NEEDS YOU(?s:.*)touch refused(?s:.*)N and say why`)
	u.Type("Nuse make\r")
	p.Receives("use make")
	if r.TrySh("test -e refused").Code == 0 {
		t.Error("the refused command ran")
	}
}

func TestAQuestionThatDoesNotFitIsShownBeforeItIsAllowed(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	p := sessions.StandIn(r, "ann")
	p.Submit("ask: : " + strings.Repeat("harmless ", 30) + "; touch the-end")
	u := user{r, r.Terminal(45, 12, "rt overview")}
	u.Wait(`y shows the rest`)
	u.Keys("y")
	u.Wait(`╭─ ann asks`)
	u.Keys("G")
	u.Wait(`the-end`)
	if r.TrySh("test -e the-end").Code == 0 {
		t.Error("it ran unread")
	}
}

func TestEveryListHasTheSameKeys(t *testing.T) {
	u := attach(t)
	u.Run("task", "add", "Login page")
	u.Run("send", "human", "Which database?")
	u.startAgent("ann")
	for key, shows := range map[string]string{"O": "ann", "t": "Login page", "b": "Login page", "m": "Which database", "N": "Which database", "e": "begin"} {
		u.Keys("C-b", key, "?")
		u.Wait(`Keys(?s:.*)/ +show only what has a text`)
		u.Keys("q", "/", "zzz", "Enter")
		u.Wait(`Nothing matches|no match`)
		u.Keys("Escape")
		u.WaitGone(`Nothing matches|no match`)
		u.Wait(shows + `(?s:.*)esc back`)
		u.Keys("Escape")
		u.WaitGone(`esc back`)
	}
}

func TestAReportSaysWhatLandedAndHowTheTargetStands(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Sh(`git init -q -b main shop; cd shop; git config user.name u; git config user.email u@example.invalid
		git commit -q --allow-empty -m start; git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q
		rt new --name cart --run 'echo x >cart; echo finished; exec cat' 'Fix the cart'; rt sh wait cart --text finished`)
	rig.Matches(t, `^cart +running +<1m +\+1 -0 +Fix the cart`, func() string { return r.Run("ls") })
	r.Sh(`cd shop; rt land cart; for i in $(seq 30); do rt task add "Chore $i" --state blocked; done; rt task add Hopeless --state failed`)
	report := r.Sh("cd shop; rt report")
	rig.Matches(t, `Landed: 1\n +\w{7} on main +Fix the cart(?s:.*)Failed: 1\n.*Hopeless(?s:.*)Needs you: 30, of which --all(?s:.*)main is 1 commit ahead of origin/main`,
		func() string { return report })
	if rows := strings.Count(report, "\n"); rows > 23 {
		t.Errorf("it has %d rows", rows)
	}
	rig.Matches(t, `(?s)Chore 1\n.*Nothing has landed`, func() string { return r.Sh("cd shop; rt report --all --since 2999-01-01") })
	rig.Matches(t, `Work lands on main, and the project has no remote`, func() string { return r.Sh("cd shop; git remote remove origin; rt report") })
	r.Fails(1, "not in a project", "report")
}
