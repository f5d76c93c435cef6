package score

import "strings"

// A receipt says that a request has made its change. It is stored in the same transaction, so a command that
// is sent again after a crash can tell. The blob has a line for each of the latest: the request, and the id in its answer.
const (
	receiptsBlob = "receipts"
	keptReceipts = 100
)

// Receipt reports whether the Caller's request has changed a record, and gives the id in the answer that it got.
func (s *Score) Receipt(c *Caller) (id string, changed bool, err error) {
	if c == nil || c.Request == "" {
		return "", false, nil
	}
	receipts, err := s.Blob(receiptsBlob)
	for line := range strings.SplitSeq(string(receipts), "\n") {
		if request, id, _ := strings.Cut(line, " "); request == c.Request {
			return id, true, nil
		}
	}
	return "", false, err
}

// noteRequest remembers, for writeReceipt, whose event has been answered how.
func (tx *Tx) noteRequest(e *Event, response Response) {
	if c := e.Actor.Caller; c != nil && c.Request != "" {
		answer, _ := response.Value.(map[string]any)
		if id := Object(answer).Text("id"); id != "" || tx.receipt == "" {
			tx.receipt = c.Request + " " + id
		}
	}
}

func (tx *Tx) writeReceipt() error {
	earlier, err := tx.s.Blob(receiptsBlob)
	if err != nil {
		return err
	}
	lines := strings.Split(tx.receipt+"\n"+string(earlier), "\n")
	return tx.db.SetBlob(receiptsBlob, []byte(strings.Join(lines[:min(len(lines), keptReceipts)], "\n")))
}
