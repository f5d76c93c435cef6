package main

import (
	"fmt"
	"html"
	"strings"

	"ragtime/term"
)

// A cell is as wide as a letter of DejaVu Sans Mono or Menlo. Each word is also
// stretched to its cells, so the columns hold in any other font.
const (
	fontSize   = 15
	cellWidth  = 9
	cellHeight = 19
	baseline   = 14
	margin     = 12
)

// arms says which ways a box-drawing character reaches. They are drawn as
// lines, because a font's own do not meet between rows.
var arms = map[string]string{
	"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "udr", "┤": "udl",
	"━": "lr", "┃": "ud", "┬": "lrd", "┴": "lru", "┼": "lrud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu",
}

type canvas struct {
	strings.Builder
	colors scheme
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func drawSVG(e term.Emulator, colors scheme) string {
	cols, rows := e.Size()
	c := &canvas{colors: colors}
	foreground, background := colors.paint(term.Style{})
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-size="%d" `+
		`font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace">`, cols*cellWidth+2*margin, rows*cellHeight+2*margin, fontSize)
	c.printf(`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`, background)
	c.printf(`<g transform="translate(%d %[1]d)">`, margin)
	for y := range rows {
		cells := e.Row(y).Cells
		runs(cells, sameStyle, func(x int, run []term.Cell) { c.background(x, y, run) })
		runs(cells, sameWord, func(x int, run []term.Cell) { c.word(x, y, run) })
	}
	if cursor := e.Cursor(); cursor.Visible {
		c.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s" opacity=".6"/>`,
			cursor.X*cellWidth, cursor.Y*cellHeight, cellWidth, cellHeight, foreground)
	}
	c.printf("</g></svg>")
	return c.String()
}

// runs calls draw for each stretch of cells that belong together.
func runs(cells []term.Cell, together func(a, b term.Cell) bool, draw func(x int, run []term.Cell)) {
	for start, x := 0, 1; x <= len(cells); x++ {
		if x == len(cells) || !together(cells[x-1], cells[x]) {
			draw(start, cells[start:x])
			start = x
		}
	}
}

func sameStyle(a, b term.Cell) bool { return a.Style == b.Style }

// sameWord leaves a character that is not ASCII alone in its cell, as it may come from another font.
func sameWord(a, b term.Cell) bool {
	letter := func(c term.Cell) bool { return !c.IsSpace() && len(c.Text()) == 1 }
	return b.Width() == 0 || sameStyle(a, b) && (letter(a) && letter(b) || a == b && arms[a.Text()] == "lr")
}

func (c *canvas) background(x, y int, run []term.Cell) {
	_, plain := c.colors.paint(term.Style{})
	if _, fill := c.colors.paint(run[0].Style); fill != plain {
		c.printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`,
			x*cellWidth, y*cellHeight, len(run)*cellWidth, cellHeight, fill)
	}
}

func (c *canvas) word(x, y int, run []term.Cell) {
	style := run[0].Style
	if run[0].IsSpace() || style.Attrs&term.Hidden != 0 {
		return
	}
	color, _ := c.colors.paint(style)
	if reach, ok := arms[run[0].Text()]; ok {
		weight := 1
		if strings.Contains("━┃", run[0].Text()) {
			weight = 2
		}
		c.printf(`<path d="%s" stroke="%s" stroke-width="%d"%s/>`, strokes(reach, x, y, len(run)), color, weight, attributes(style))
		return
	}
	c.printf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`, x*cellWidth, y*cellHeight+baseline,
		len(run)*cellWidth, color, attributes(style), html.EscapeString(term.Row{Cells: run}.Text()))
}

// strokes is a path from the middle of the first cell to each edge that is reached.
func strokes(reach string, x, y, cells int) string {
	var path strings.Builder
	for _, arm := range reach {
		fmt.Fprintf(&path, "M%d.5 %d.5", x*cellWidth+cellWidth/2, y*cellHeight+cellHeight/2)
		switch arm {
		case 'l':
			fmt.Fprint(&path, "H", x*cellWidth)
		case 'r':
			fmt.Fprint(&path, "H", (x+cells)*cellWidth)
		case 'u':
			fmt.Fprint(&path, "V", y*cellHeight)
		case 'd':
			fmt.Fprint(&path, "V", (y+1)*cellHeight)
		}
	}
	return path.String()
}

func attributes(style term.Style) (text string) {
	if style.Attrs&term.Bold != 0 {
		text += ` font-weight="bold"`
	}
	if style.Attrs&term.Dim != 0 {
		text += ` opacity=".6"`
	}
	if style.Attrs&term.Italic != 0 {
		text += ` font-style="italic"`
	}
	if style.Underline != term.NoUnderline {
		text += ` text-decoration="underline"`
	}
	return text
}
