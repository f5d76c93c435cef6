package review

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/repo/diff"
	"ragtime/cmd/repo/git/gittest"
	"ragtime/cmd/work/review"
	vt "ragtime/tui/view/viewtest"
)

// showing returns the view on the difference between what two scripts leave in a repository.
func showing(t *testing.T, before, after string, notes ...review.Placed) (*vt.Host, *Review) {
	t.Helper()
	p, h := gittest.New(t), vt.NewHost(t)
	p.Env = append(p.Env, "HOSTILE="+vt.Hostile)
	p.Sh("shop", before+"\ngit add -A; git commit -q --allow-empty -m before\n"+after+"\ngit add -A; git commit -q --allow-empty -m after")
	files, err := diff.Read(t.Context(), p.Open("shop"), diff.Options{From: "HEAD^", To: "HEAD", Context: usualContext})
	if err != nil {
		t.Fatal(err)
	}
	v := &Review{app: h.App, host: h, abandon: func() {}}
	v.ctx, v.cancel = context.WithCancel(t.Context())
	v.show(shown{look: &review.Look{App: h.App, Name: "ann", Title: vt.Hostile, WorkID: "k"}, context: usualContext, files: files, placed: notes})
	h.Push(v)
	h.Screen(80, 23)
	return h, v
}

func note(path string, line int, text string) review.Placed {
	return review.Placed{Note: review.Note{ID: text, By: "human", File: path, Line: line, Quote: "quoted", Text: text}, At: diff.Place{Path: path, Line: line}}
}

const (
	cart    = "seq 100 | sed 's/^/step /' >cart"
	changes = "sed -i.old -e 's/^step 10$/new\\\nstep ten/' -e '/^step 90$/d' cart; rm cart.old; echo hello >readme"
)

func TestALineIsBesideItsTwinWhereThereIsRoom(t *testing.T) {
	h, _ := showing(t, cart, changes)
	vt.Want(t, h.Screen(80, 23), `2 files \+3 -2`, `10 - step 10\n +10 \+ new\n +11 \+ step ten`)
	vt.Want(t, h.Screen(200, 49), `│ +│ +10 \+ new\n.* 10 - step 10 +│ +11 \+ step ten`, `│ +1 \+ hello$`)
	h.Keys("|")
	vt.Want(t, h.Screen(200, 49), `10 - step 10\n`)
}

func TestEveryNoteShowsWhetherOrNotItsLineDoes(t *testing.T) {
	removed := note("cart", 90, "keep it")
	removed.Removed, removed.OldSide = true, true
	h, _ := showing(t, cart, changes, note("", 0, "overall"), note("cart", 11, "digits"), note("cart", 50, "far off"), removed, note("other", 3, "untouched"))
	for _, width := range []int{80, 200} {
		vt.Want(t, h.Screen(width, 70), `5 notes`, `you: overall`, `step ten\n.*you: digits`, `line 50: quoted\n.*you: far off`,
			`step 90.*\n.*you: keep it`, `(?s)= other.*line 3: quoted.*you: untouched`)
	}
}

func TestKeysGoToChangesFilesAndMatches(t *testing.T) {
	h, _ := showing(t, cart, changes)
	for _, step := range [][2]string{
		{"J", `▸ 10 - step 10`}, {"J", `▸ 90 - step 90`}, {"K", `▸ 10 -`}, {"]", `▸  ?A readme.*\n +1 \+ hello`}, {"g / T e n enter", `▸ M cart(?s:.*)▸ M cart`},
		{"/ t e n enter", `▸ 11 \+ step ten`}, {"/ h e l l o esc", `▸ 11 \+ step ten`}, {"/ p space 9 enter n n", `▸ 92   step 92`}, {"tab j enter j", `▸  1 \+ hello`},
	} {
		h.Keys(step[0])
		vt.Want(t, h.Screen(80, 23), step[1])
	}
}

func TestTurningPagesSkipsNoLine(t *testing.T) {
	h, _ := showing(t, "", `for i in $(seq 150); do echo "line-$i. $(seq -s ' ' $((i % 7 * 9)) | tr -d '\n')" >>f$((i / 40)); done`)
	var seen string
	for range 40 {
		seen += h.Screen(80, 23)
		h.Keys("space")
	}
	for i := range 150 {
		vt.Want(t, seen, fmt.Sprintf(`line-%d\.`, i+1))
	}
}

func TestANoteGoesOnTheSideThatIsChosen(t *testing.T) {
	h, v := showing(t, cart, changes)
	h.Click(200, 49, "step 10")
	h.Keys("c")
	h.Answer("was fine")
	h.Keys("l c")
	h.Answer("is not")
	notes, err := v.look.Notes()
	if err != nil || len(notes) != 2 {
		t.Fatal(notes, err)
	}
	if got := fmt.Sprint(notes[0].Removed, notes[0].Line, notes[0].Quote, notes[1].Removed, notes[1].Line, notes[1].Quote); got != "true 10step 10false 11step ten" {
		t.Error(got)
	}
}

func TestASentNoteThatIsEditedGoesAgain(t *testing.T) {
	h, v := showing(t, cart, changes)
	h.Write("review-notes/open/n.json", "for", "ann", "text", "digits", "work", v.look.WorkID)
	if err := h.App.Score.Rename(vt.Elsewhere, "review-notes/open/n.json", "review-notes/sent/n.json", false); err != nil {
		t.Fatal(err)
	}
	s := v.shown
	s.notes, _ = v.look.Notes()
	s.placed = v.look.Place(t.Context(), s.from, s.notes)
	v.show(s)
	h.Keys("g e")
	h.Answer(", please")
	if note := h.WantFile("review-notes/open/n.json"); note.Text("text") != "digits, please" || note.Text("work") != v.look.WorkID {
		t.Error(note)
	}
}

func TestAVerdictsKeyThatIsHeldDownJudgesOnce(t *testing.T) {
	h, v := showing(t, cart, changes)
	next := v.shown
	h.Keys("D")
	if v.busy != "discarding" {
		t.Fatalf("it is %q", v.busy)
	}
	v.shown, v.busy = shown{}, ""
	h.Keys("D")
	v.show(next)
	if h.Keys("D"); v.busy != "" {
		t.Errorf("it is %s the next too", v.busy)
	}
}

func TestHostileWorkFitsAnySizeWhateverIsPressed(t *testing.T) {
	empty, _ := showing(t, "", "")
	empty.Keys("j ] J tab n space b G c w")
	empty.EverySize()
	h, v := showing(t, cart+`; echo "$HOSTILE" >b; echo x >gone`, changes+`; rm gone; echo "$HOSTILE" >"$HOSTILE"; echo "x$HOSTILE" >b; seq -s 漢 9000 >long`,
		note("b", 1, vt.Hostile), note(vt.Hostile, 40, strings.Repeat(vt.Hostile, 90)), note("", 0, "\x1b"))
	h.EverySize()
	random, keys := rand.New(rand.NewPCG(3, 4)), strings.Fields("j k J K [ ] . , space b g G tab | h l n N ctrl-d")
	v.query = "漢"
	for range 120 {
		h.Keys(keys[random.IntN(len(keys))])
		width, height := 1+random.IntN(200), 1+random.IntN(50)
		v.Update(tea.MouseWheelMsg{X: random.IntN(width), Y: random.IntN(height), Button: tea.MouseWheelUp + tea.MouseButton(random.IntN(2))})
		h.Screen(width, height)
	}
}
