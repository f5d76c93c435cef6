package copymode

import "ragtime/term"

// Styles are what marked cells are drawn in, in place of their own style.
type Styles struct{ Selection, Match term.Style }

// Rows draws the area.
func (m *Mode) Rows(styles Styles) [][]term.Cell {
	rows := make([][]term.Cell, m.size.Y)
	for y := range rows {
		rows[y] = make([]term.Cell, m.size.X)
		if line := m.origin.line + y; line < m.text.Len() {
			cells := m.text.Line(line).Cells
			copy(rows[y], cells[min(m.origin.col, len(cells)):])
		}
	}
	for _, match := range m.matches(m.origin.line, m.origin.line+m.size.Y) {
		m.mark(rows, match, styles.Match)
	}
	if m.Selecting() {
		m.mark(rows, m.selected(), styles.Selection)
	}
	return rows
}

func (m *Mode) mark(rows [][]term.Cell, r region, style term.Style) {
	for line := max(r.first.line, m.origin.line); line <= r.last.line && line < m.origin.line+len(rows); line++ {
		row := rows[line-m.origin.line]
		lo, hi := r.columns(line)
		lo, hi = max(lo-m.origin.col, 0), min(hi-m.origin.col, len(row))
		if lo > 0 && lo < hi && row[lo].Width() == 0 {
			lo--
		}
		if hi > 0 && hi < len(row) && row[hi].Width() == 0 {
			hi++
		}
		for x := lo; x < hi; x++ {
			row[x].Style = style
		}
	}
}
