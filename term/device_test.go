package term

import (
	"strings"
	"testing"
)

func TestQueries(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for output, want := range map[string]string{
			"\x1b[c":                                   "\x1b[?62;22;52c",
			"\x1b[>c":                                  "\x1b[>1;10;0c",
			"\x1b[>0q":                                 "\x1bP>|Ragtime\x1b\\",
			"\x1b[5n\r\nab\x1b[6n":                     "\x1b[0n\x1b[2;3R",
			"\x1b[18t":                                 "\x1b[8;4;20t",
			"\x1b[?1002h\x1b[?1002$p":                  "\x1b[?1002;1$y",
			"\x1b[?2026$p\x1b[?1016$p\x1b[4$p":         "\x1b[?2026;2$y\x1b[?1016;0$y\x1b[4;2$y",
			"\x1b[>4;2m\x1b[?4m":                       "\x1b[>4;2m",
			"\x1b[>1u\x1b[=4;2u\x1b[?u":                "\x1b[?5u",
			"\x1b[14t\x1b[16t\x1b[19t":                 "\x1b[4;64;160t\x1b[6;16;8t\x1b[9;4;20t",
			"\x1b]4;196;?;999;?\a":                     "\x1b]4;196;rgb:ffff/0000/0000\a",
			"\x1b]10;#f80;rgb:1/22/333\a\x1b]10;?;?\a": "\x1b]10;rgb:f0f0/8080/0000\a\x1b]11;rgb:1111/2222/3333\a",
			"\x1b]99;i=a1:p=?;\a\x1b]99;i=a b:p=?;\a":  "\x1b]99;i=a1:p=?;p=title,body\a",
			"\x1b[?996n":                               "\x1b[?997;1n",
			"\x1b]11;?\a":                              "\x1b]11;rgb:0000/0000/0000\a",
			"\x1b]7501;?\x1b\\\x1b[5n":                 "\x1b]7501;?\x1b\\\x1b[0n",
			"\x1b]52;c;?\a\x1b]2;rm\a\x1b[21t.":        "",
		} {
			equal(t, output, newProbe(kind, 20, 4).write(output).replies, want)
		}
	})
	equal(t, "DECRQSS", newProbe(Native, 20, 4).write("\x1b[4:3m\x1bP$qm\x1b\\").replies, "\x1bP1$r0;4:3m\x1b\\")
}

func TestEvents(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		for output, want := range map[string]string{
			"\a":                                               "bell[]",
			"\x1b]0;✳ a\u009b\a\x1b]2;✳ a\a":                   "title[✳ a]",
			"\x1b[22t\x1b]2;vim\a\x1b[23t":                     "title[vim] title[]",
			"\x1b]52;c;aGk=\a\x1b]52;c;?\a":                    "clipboard[hi]",
			"\x1b]9;done\a\x1b]9;4;1;50\a":                     "notify[ done]",
			"\x1b]99;;hi\a\x1b]9;404\a":                        "notify[hi ] notify[ 404]",
			"\x1b]99;i=1:d=0;a\a\x1b]99;i=1:p=body:e=1;aGk=\a": "notify[a hi]",
			"\x1bPtmux;\x1b\x1b]9;wrapped\a\x1b\\":             "notify[ wrapped]",
			"\x1b]777;notify;build;ok; 3 s\x1b\\":              "notify[build ok; 3 s]",
			"\x1b]7501;state=blocked:kind=x:msg=aGk\a":         "status[{blocked  x  hi}]",
		} {
			equal(t, output, strings.Join(newProbe(kind, 20, 4).write(output).events, " "), want)
		}
	})
}

func TestModes(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		p := newProbe(kind, 20, 4)
		initial := p.Modes()
		p.write("\x1b[>1u\x1b[?1;1049;1003;1004;1006;2004h\x1b[?1007;25l\x1b=\x1b[>4;2m\x1b[>7u\x1b[5 q")
		equal(t, "modes", p.Modes(), Modes{
			AltScreen: true, AppCursor: true, AppKeypad: true, BracketedPaste: true, Focus: true,
			MouseSGR: true, Mouse: MouseMotion, KittyKeys: 7, ModifyOtherKeys: 2,
		})
		equal(t, "cursor", p.Cursor(), Cursor{Shape: 5})
		equal(t, "each screen has its own keyboard flags", p.write("\x1b[?1049l").Modes().KittyKeys, 1)
		equal(t, "which do not outlive the program", p.write("\x1b[?1049h").Modes().KittyKeys, 0)
		equal(t, "reset", p.write("\x1bc").Modes(), initial)
	})
}

func TestASubscriberHearsOfAChangeToLight(t *testing.T) {
	p := newProbe(Native, 20, 4).write("\x1b[?2031h")
	p.SetDisplay(Display{Fg: RGB(200, 200, 200), Bg: RGB(10, 10, 10)})
	p.SetDisplay(Display{Fg: RGB(0, 0, 0), Bg: RGB(255, 255, 238)})
	equal(t, "replies", p.write("\x1b]11;?\a").replies, "\x1b[?997;2n\x1b]11;rgb:ffff/ffff/eeee\a")
}

func TestAnUnknownEmulatorIsNamed(t *testing.T) {
	if _, err := New(Options{Kind: "xterm"}); err == nil || !strings.Contains(err.Error(), `"xterm"`) {
		t.Errorf("got %v", err)
	}
}

func TestAProgramsColoursShowInItsOwnRows(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		p := newProbe(kind, 4, 2).write("\x1b[31ma")
		p.SetDisplay(Display{Palette: [16]Color{1: RGB(9, 9, 9)}})
		before := p.RowVersion(0)
		p.write("\x1b]4;1;#010203\a\x1b]11;#040506\a\x1b]12;#070809\a\x1b[?5h")
		equal(t, "the row is drawn again", p.RowVersion(0) != before, true)
		equal(t, "text", p.Recolored(0)[0].Style, Style{Fg: RGB(1, 2, 3), Bg: RGB(4, 5, 6), Attrs: Reverse})
		equal(t, "blank", p.Recolored(1)[3].Style.Bg, RGB(4, 5, 6))
		equal(t, "cursor", p.Cursor().Color, RGB(7, 8, 9))
		p.write("\x1b]104\a\x1b]111\a\x1b[?5l\x1b]4;1;?\a")
		equal(t, "reset", p.Recolored(0)[0].Style, Style{Fg: Indexed(1)})
		equal(t, "the user's palette", p.replies, "\x1b]4;1;rgb:0909/0909/0909\a")
	})
}
