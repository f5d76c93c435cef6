package main

import (
	"encoding/xml"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ragtime/term"
)

func TestWordsKeepTheirColumnsAndStayText(t *testing.T) {
	screen, err := term.New(term.Options{Cols: 20, Rows: 1})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = screen.Write([]byte("漢 <a>&\x1b[38;2;1;2;3m b ──"))
	type word struct {
		X    int    `xml:"x,attr"`
		Fill string `xml:"fill,attr"`
		Text string `xml:",chardata"`
	}
	var picture struct {
		Words []word `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(drawSVG(screen, darkScheme)), &picture); err != nil {
		t.Fatal(err)
	}
	want := []word{{0, "#d6d8dc", "漢"}, {3 * cellWidth, "#d6d8dc", "<a>&"}, {8 * cellWidth, "#010203", "b"}}
	if diff := cmp.Diff(want, picture.Words); diff != "" {
		t.Error(diff)
	}
}
