package view

// Clamp keeps an index inside a list of n entries. It is 0 for an empty list.
func Clamp(index, n int) int { return max(0, min(index, n-1)) }

// Scroll remembers which part of a list is on screen.
type Scroll struct{ top int }

// Window returns the part of n entries that fits in height, having moved as
// little as it must to show the chosen one. Pass -1 if none is chosen.
func (s *Scroll) Window(chosen, n, height int) (from, to int) {
	height = max(height, 0)
	if chosen >= 0 {
		s.top = max(min(s.top, chosen), chosen-height+1)
	}
	s.top = max(0, min(s.top, n-height))
	return s.top, min(s.top+height, n)
}

// Top is the first entry of the last Window.
func (s *Scroll) Top() int { return s.top }

// Move scrolls a list in which nothing is chosen.
func (s *Scroll) Move(rows int) { s.top = max(0, min(s.top+rows, Far)) }

// Share divides room among those who want it, as evenly as their wants allow.
// What does not divide goes to the first.
func Share(room int, wants ...int) []int {
	got := make([]int, len(wants))
	for gave := true; gave; {
		gave = false
		for i, want := range wants {
			if room > 0 && got[i] < want {
				got[i]++
				room--
				gave = true
			}
		}
	}
	return got
}
