package term

import "testing"

func TestSideMargins(t *testing.T) {
	const grid = "abcdef\r\nghijkl\r\nmnopqr\x1b[?69h\x1b[2;4s"
	for output, want := range map[string]string{
		"\x1b[S":                "ahijef|gnopkl|m   qr",
		"\x1b[2T":               "a   ef|g   kl|mbcdqr",
		"\x1b[2;3H\x1b[M":       "abcdef|gnopkl|m   qr",
		"\x1b[2;3H\x1b[LX":      "abcdef|gX  kl|mhijqr",
		"\x1b[2;6H\x1b[L\x1b[@": "abcdef|ghijkl|mnopqr",
		"\x1b[1;2H\x1b[@":       "a bcef|ghijkl|mnopqr",
		"\x1b[1;2H\x1b[P":       "acd ef|ghijkl|mnopqr",
		"\x1b[2;3H123456":       "ah12ef|g345kl|m6  qr",
		"\x1b[3;6H\n\rX":        "abcdef|ghijkl|mXopqr",
		"\x1b[1;4H日":            "abc ef|g日jkl|mnopqr",
		"\x1b[2;4H\x1b[?69l日\x1b[?69h\x1b[2;4s\x1b[S": "ahi ef|gnop l|m   qr",
		"\x1b[?6h\x1b[HX\x1b[9CY":                     "aXcYef|ghijkl|mnopqr",
		"\x1b[?69l\x1b[S":                             "ghijkl|mnopqr",
	} {
		equal(t, output, newProbe(Native, 6, 3).write(grid+output).screen(), want)
	}
	equal(t, "half a row is not kept", newProbe(Native, 6, 3).write(grid+"\x1b[S").history(), "")
}

func TestReverseWrap(t *testing.T) {
	for output, want := range map[string][2]int{
		"abcde\b\b":                {0, 1},
		"\x1b[?45habcde\b\b":       {3, 0},
		"\x1b[?45habcd\b":          {3, 0},
		"\x1b[?45hab\r\n\b":        {0, 1},
		"\x1b[?1045hab\r\n\x1b[2D": {2, 0},
		"\x1b[?1045h\b":            {3, 2},
	} {
		equal(t, output, newProbe(Native, 4, 3).write(output).at(), want)
	}
}

func TestMemoryLockHoldsTheRowsAbove(t *testing.T) {
	equal(t, "screen", newProbe(Native, 4, 3).write("a\r\n\x1blb\r\nc\r\nd").screen(), "a|c|d")
}

func TestAResizeCutsOnlyAFrameThatIsStillBeingDrawn(t *testing.T) {
	for output, want := range map[string]string{
		"12345678\r\n\r\n> \r\x1b[A--------\r\n": "1234|5678|----|>",
		"12345678\r\n\x1b[Adone-now\r\n$":        "done|-now|$",
		"$ 3456789\x1b[A":                        "$ 34|5678|9",
	} {
		p := newProbe(Native, 8, 5).write(output)
		p.Resize(4, 5)
		equal(t, output, p.screen(), want)
	}
}

func TestASkinToneMakesAnEmojiWide(t *testing.T) {
	equal(t, "cursor", newProbe(Native, 8, 1).write("✌🏽").at(), [2]int{2, 0})
}
