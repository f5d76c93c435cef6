package mux

import "testing"

func TestALineIsTheHumansOnceTheyHaveDroppedWhatAnAgentTyped(t *testing.T) {
	for typed, want := range map[string]lineState{"ls\r": agentsLine, "\x03ls\r": humansLine, "\x03\r": emptyLine} {
		var k keyboard
		k.follow([]byte("rt trust"), agentsLine)
		equal(t, typed, k.follow([]byte(typed), humansLine), want)
	}
}
