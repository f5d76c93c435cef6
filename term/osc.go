package term

import (
	"encoding/base64"
	"strconv"
	"strings"
)

const maxLabelBytes = 1024 // of a title, a notification or a part of a status

// command carries out an OSC other than a link.
func (d *device) command(data, terminator string) {
	number, text, _ := strings.Cut(data, ";")
	switch number {
	case "0", "2":
		d.setTitle(label(text))
	case "9":
		// With a number first it is one of ConEmu's commands, such as progress.
		first, _, _ := strings.Cut(text, ";")
		if _, err := strconv.Atoi(first); err != nil {
			d.notify("", text)
		}
	case "777":
		if rest, ok := strings.CutPrefix(text, "notify;"); ok {
			title, body, _ := strings.Cut(rest, ";")
			d.notify(title, body)
		}
	case "10", "11", "12":
		d.reportColors(int(number[1]-'0'), text, terminator)
	case "52":
		d.setClipboard(text)
	case "7501":
		d.status(text, terminator)
	}
}

// label copies, so that a short title does not keep a long string alive.
func label(s string) string { return strings.Clone(SafeLine(s[:min(len(s), maxLabelBytes)])) }

func (d *device) setTitle(title string) {
	changed := title != d.title
	d.title = title
	if changed && d.events.Title != nil {
		d.events.Title(title)
	}
}

func (d *device) notify(title, body string) {
	if d.events.Notify != nil && title+body != "" {
		d.events.Notify(label(title), label(body))
	}
}

// reportColors answers for the foreground (0), background (1) and cursor (2). Each
// further "?" asks for the next.
func (d *device) reportColors(which int, queries, terminator string) {
	colors := [...]Color{d.fg, d.bg, d.fg}
	for query := range strings.SplitSeq(queries, ";") {
		if which == len(colors) {
			return
		}
		r, g, b, _ := colors[which].Std().RGBA()
		d.replyIf(query == "?", "\x1b]1%d;rgb:%04x/%04x/%04x%s", which, r, g, b, terminator)
		which++
	}
}

func (d *device) setClipboard(text string) {
	_, encoded, _ := strings.Cut(text, ";")
	if content := decodeBase64(encoded); content != "" && d.events.Clipboard != nil {
		d.events.Clipboard(content)
	}
}

func (d *device) status(text, terminator string) {
	if text == "?" {
		d.reply("\x1b]7501;?%s", terminator)
		return
	}
	var s Status
	for field := range strings.SplitSeq(text, ":") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "state":
			s.State = label(value)
		case "app":
			s.App = label(value)
		case "kind":
			s.Kind = label(value)
		case "id":
			s.ID = label(value)
		case "msg":
			s.Message = label(decodeBase64(value))
		}
	}
	if s.State != "" && d.events.Status != nil {
		d.events.Status(s)
	}
}

// decodeBase64 returns "" for what is not base64. Padding is optional.
func decodeBase64(s string) string {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	if err != nil {
		return ""
	}
	return string(decoded)
}
