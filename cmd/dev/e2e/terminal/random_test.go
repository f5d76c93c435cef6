package terminal

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// The rig fails the test on a panic. No key here detaches, closes a pane or starts a program but the shell, which is cat.
func TestRandomKeysAndClicksAtAnySizeBreakNothing(t *testing.T) {
	r := newUser(t, "shell: cat\n")
	r.Run("task", "add", "日本語 title")
	b := attach(r, 80, 24)
	b.wait(`help`)
	b.send(prefix, "%", prefix, `"`)
	b.wait(`├`)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string { all := strings.Fields(words); return all[random.IntN(len(all))] }
	const esc = "\x1b[27u"
	for round, size := range [][2]int{{1, 1}, {2, 2}, {3, 30}, {200, 1}, {7, 3}, {20, 5}, {67, 8}, {80, 24}} {
		b.resize(size[0], size[1])
		for range 60 {
			x, y := 1+random.IntN(size[0]+1), 1+random.IntN(size[1]+1)
			switch random.IntN(6) {
			case 0, 1:
				b.send(esc, esc, esc, prefix, pick("? [ t b m e , s z o r \x1b[1;5D \x1b[1;3A \x1b[5~"))
			case 2:
				b.send(esc, esc, esc, prefix, ":", pick("s pa 日本 \x1b[B"), wheelDown, esc)
			case 3:
				b.send(pick("j k h l w b v V G / 日 \x1b[200~pasted\x1b[201~"))
			case 4:
				b.send(press(x, y), drag(random.IntN(90), random.IntN(30)), release(x, y))
			case 5:
				b.send(click(x, y), click(x, y), fmt.Sprintf("\x1b[<%d;%d;%dM", 64+random.IntN(2), x, y))
			}
		}
		name := fmt.Sprintf("round-%d", round)
		b.send(esc, esc, esc, esc, prefix, ",\x15", name, "\r")
		await(t, func() string { return r.TrySh("rt window list | grep -o " + name + " | uniq").Stdout }, name+"\n")
	}
	b.wait(`1:round-7`)
}
