package input

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
)

// The keys that have letters on some layout, as a US keyboard marks them.
const (
	usKeys        = "`qwertyuiop[]asdfghjkl;'zxcvbnm,./"
	usKeysShifted = `~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?`
)

// layouts give what those keys type, for terminals that report a character and not its key.
// Those that are written from the right are escaped, so that editors show them in order.
var layouts = [...]string{
	"ёйцукенгшщзхъфывапролджэячсмитьбю ", // Russian
	" йцукенгшщзхїфівапролджєячсмитьбю ", // Ukrainian
	"ёйцукенгшўзх фывапролджэячсмітьбю ", // Belarusian
	"  ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ   ", // Greek
	"   \u05e7\u05e8\u05d0\u05d8\u05d5\u05df\u05dd\u05e4  \u05e9\u05d3\u05d2\u05db\u05e2\u05d9\u05d7\u05dc\u05da\u05e3 \u05d6\u05e1\u05d1\u05d4\u05e0\u05de\u05e6\u05ea\u05e5 ",                                    // Hebrew
	"\u0630\u0636\u0635\u062b\u0642\u0641\u063a\u0639\u0647\u062e\u062d\u062c\u062f\u0634\u0633\u064a\u0628\u0644\u0627\u062a\u0646\u0645\u0643\u0637\u0626\u0621\u0624\u0631\ufefb\u0649\u0629\u0648\u0632\u0638", // Arabic
	"„ქწერტყუიოპ  ასდფგჰჯკლ  ზხცვბნმ   ",                                                                                                                                                                           // Georgian
	" ๆไำพะ\u0e31\u0e35รนยบลฟหกดเ\u0e49\u0e48าสวงผปแอ\u0e34\u0e37ทมใฝ",                                                                                                                                             // Thai
}

// usKey is the place in usKeys of a key that types no ASCII, or -1.
func usKey(k uv.Key) int {
	if k.Code < utf8.RuneSelf || k.Code > unicode.MaxRune {
		return -1
	}
	if k.BaseCode != 0 {
		return strings.IndexRune(usKeys, k.BaseCode)
	}
	for _, layout := range layouts {
		if i := slices.Index([]rune(layout), unicode.ToLower(k.Code)); i >= 0 {
			return i
		}
	}
	return -1
}

// Latin returns the key that is in the same place on a US keyboard, so that commands need no
// change of layout. A key that types ASCII, or nothing, is returned as it is.
func Latin(k uv.Key) uv.Key {
	i := usKey(k)
	if i < 0 {
		return k
	}
	latin := uv.Key{Code: rune(usKeys[i]), Mod: k.Mod}
	if k.Mod.Contains(uv.ModShift) || unicode.IsUpper(k.Code) {
		latin.Mod, latin.ShiftedCode = k.Mod|uv.ModShift, rune(usKeysShifted[i])
	}
	if p := pressOf(latin); p.isText() {
		latin.Text = string(p.char)
	}
	return latin
}
