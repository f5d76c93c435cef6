package term

import (
	"encoding/base64"
	"net/url"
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
	case "4":
		d.paletteCommand(text, terminator)
	case "7":
		d.setDir(text)
	case "9":
		// With a small number first it is one of ConEmu's commands, such as progress.
		first, _, _ := strings.Cut(text, ";")
		if n, err := strconv.Atoi(first); err != nil || n > 12 {
			d.notify("", text)
		}
	case "99":
		d.kittyNotify(text, terminator)
	case "777":
		if rest, ok := strings.CutPrefix(text, "notify;"); ok {
			title, body, _ := strings.Cut(rest, ";")
			d.notify(title, body)
		}
	case "10", "11", "12":
		d.defaultColorCommand(slotFg+colorSlot(number[1]-'0'), text, terminator)
	case "104":
		d.resetPalette(text)
	case "110", "111", "112":
		d.resetColor(slotFg + colorSlot(number[2]-'0'))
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

// kittyNotify is OSC 99: settings, and then one part of a title or a body.
func (d *device) kittyNotify(text, terminator string) {
	settings, payload, _ := strings.Cut(text, ";")
	id, part, done := "", "title", true
	for setting := range strings.SplitSeq(settings, ":") {
		switch key, value, _ := strings.Cut(setting, "="); {
		case key == "i":
			id = label(value)
		case key == "p":
			part = value
		case setting == "d=0":
			done = false
		case setting == "e=1":
			payload = decodeBase64(payload)
		}
	}
	n := &d.notice
	if n.id != id {
		n.id, n.title, n.body = id, "", ""
	}
	switch part {
	case "?":
		// The answer repeats the id, so only one that could not be a command is taken.
		plain := strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789_-+.") == ""
		d.replyIf(plain, "\x1b]99;i=%s:p=?;p=title,body%s", id, terminator)
		return
	case "title":
		n.title = label(n.title + payload)
	case "body":
		n.body = label(n.body + payload)
	}
	if done {
		d.notify(n.title, n.body)
		n.title, n.body = "", ""
	}
}

// setDir takes the path of an address such as file://host/path.
func (d *device) setDir(address string) {
	const longestPath = 4096
	_, rest, _ := strings.Cut(address, "://")
	_, path, _ := strings.Cut(rest, "/")
	if path, err := url.PathUnescape(path); err == nil && len(path) < longestPath {
		d.dir = "/" + strings.ReplaceAll(path, "\x00", "")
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
	if s.State != "" && s.ID == "" {
		d.reported = s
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
