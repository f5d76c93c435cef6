package term

func newNative(Options) Emulator       { panic("term: the emulator lands in the next commit") }
func newGuardedVT10x(Options) Emulator { panic("term: the emulator lands in the next commit") }

// ParseStyled turns lines of styled text into cells.
func ParseStyled(s string) [][]Cell { panic("lands next") }
