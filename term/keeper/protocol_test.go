package keeper

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A keeper of any earlier release must understand a later server, so this text never changes.
func TestTheProtocolIsFrozen(t *testing.T) {
	const want = `{"op":"start","key":"k","note":"bg==","pid":7,"child":true,"status":256,` +
		`"program":"/w==","argv":["YQ=="],"env":["Yg=="],"text":"t","error":"e","notes":{"a":"bg=="}}`
	conn, other, err := pair()
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	err = send(conn, message{
		Op: opStart, Key: "k", Note: []byte("n"), PID: 7, Child: true, Status: new(syscall.WaitStatus(256)),
		Program: []byte{0xff}, Argv: [][]byte{[]byte("a")}, Env: [][]byte{[]byte("b")}, Text: "t", Error: "e",
		Notes: map[string][]byte{"a": []byte("n")},
	})
	if conn.Close(); err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(other); string(got) != string(binary.BigEndian.AppendUint32(nil, uint32(len(want))))+want {
		t.Errorf("got %q", got)
	}
	if ops := opHello + opNext + opStart + opHold + opDrop + opReady + opStop + opExited + opNotes; ops != "hellonextstartholddropreadystopexitednotes" {
		t.Errorf("the ops are %s", ops)
	}
}

func TestAnOpOfALaterVersionIsRefusedAndCostsNoEntry(t *testing.T) {
	k := &keeper{entries: map[string]*entry{}}
	fd, err := syscall.Open(filepath.Join(t.TempDir(), "held"), os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	k.answer(message{Op: opHold, Key: "a", Note: []byte("note"), fds: []int{fd}})
	defer k.drop("a")
	if answer := k.answer(message{Op: "later", Key: "a"}); answer.Op != "later" || answer.Error == "" {
		t.Errorf("got %+v", answer)
	}
	if next := k.answer(message{Op: opNext}); next.Key != "a" || string(next.Note) != "note" || len(next.fds) != 1 {
		t.Errorf("got %+v", next)
	}
}
