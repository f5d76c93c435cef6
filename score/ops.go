package score

import (
	"errors"
	"os"
	"path"
	"strings"
)

// WriteFile saves a whole record, or writes to an input file.
func (s *Score) WriteFile(a Actor, path string, data []byte) error {
	return s.writeFile(a, path, data, false)
}

// CreateFile is WriteFile, but refuses with Exists if the id is taken.
func (s *Score) CreateFile(a Actor, path string, data []byte) error {
	return s.writeFile(a, path, data, true)
}

func (s *Score) writeFile(a Actor, path string, data []byte, exclusive bool) error {
	at, err := s.locate(path)
	if len(data) > MaxFile {
		err = errTooLarge
	}
	if err == nil && at.source != nil && at.source.Input != nil {
		return s.writeInput(a, at, data)
	}
	if err == nil {
		err = s.save(a, at, data, exclusive)
	}
	return s.refuseAt(a, Entry{Op: OpWrite, Path: clean(path)}, err)
}

func (s *Score) writeInput(a Actor, at location, data []byte) error {
	h, err := s.OpenFile(a, at.path, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer h.Close()
	if err := h.WriteAt(data, 0); err != nil {
		return err
	}
	return h.Flush(true)
}

func (s *Score) save(a Actor, at location, data []byte, exclusive bool) error {
	b, err := s.bodyFor(at, data)
	if err != nil {
		return err
	}
	return s.transact(func(tx *Tx) error { return tx.write(a, saving{at: at, body: b, exclusive: exclusive}) })
}

// bodyFor reads what is to be saved at a location, if a record may be saved there.
func (s *Score) bodyFor(at location, data []byte) (body, error) {
	if err := s.checkWritable(at); err != nil {
		return body{}, err
	}
	if !at.isRecord() {
		return body{}, notRecordName(at.path)
	}
	return at.parse(data)
}

func notRecordName(p string) error {
	if isRecordName(path.Base(p)) {
		return Errorf(Invalid, "%s is not a record: it is a temporary copy of one", p)
	}
	return Errorf(Invalid, "%s is not a record: a record's name ends in %s or %s and has no leading dot", p, extension, pageExtension)
}

// Rename moves a record to another directory or id, saves a scratch file as a
// record, or copies a record to a scratch file.
func (s *Score) Rename(a Actor, from, to string, noReplace bool) error {
	vacant := s.vacancies.fill(a, clean(to))
	err := s.rename(a, from, to, noReplace && vacant == nil)
	if err == nil {
		s.vacancies.saved(a, clean(to))
	}
	if errors.Is(err, errNoReplace) {
		return err
	}
	return s.refuseAt(a, Entry{Op: OpMove, Path: clean(to), From: clean(from)}, err)
}

func (s *Score) rename(a Actor, fromPath, toPath string, noReplace bool) error {
	from, err := s.locate(fromPath)
	if err != nil {
		return err
	}
	to, err := s.locate(toPath)
	if err != nil {
		return err
	}
	if from.isRecord() && to.isRecord() {
		return s.transact(func(tx *Tx) error { return tx.rename(a, from, to, noReplace) })
	}
	info, err := s.stat(from)
	if err != nil {
		return err
	}
	if info.Dir || from.source != nil {
		return declaredByRule(from, "moved")
	}
	if err := s.checkWritable(to); err != nil {
		return err
	}
	if _, err := s.stat(to); err == nil && noReplace {
		return errNoReplace
	}
	switch {
	case from.isRecord():
		return s.backUp(a, from, to, info)
	case to.isRecord():
		return s.scratch.promote(from.path, func(data []byte) error { return s.save(a, to, data, noReplace) })
	}
	return s.scratch.rename(from.path, to.path)
}

// backUp is the rename with which an editor begins to save. It leaves the record,
// so it must not pass for a move.
func (s *Score) backUp(a Actor, from, to location, info Info) error {
	named := strings.Contains(to.leaf, from.leaf) || strings.HasSuffix(to.leaf, "~")
	if !named || to.parent().path != from.parent().path || a.Process == 0 {
		return Errorf(Rejected, "%s was not moved, as %v", from.path, notRecordName(to.path))
	}
	err := s.scratch.copy(a, to.path, info.Content)
	if err == nil {
		s.vacate(vacancy{kind: backedUp, actor: a, path: from.path, record: info.Record})
	}
	return err
}

func declaredByRule(at location, done string) error {
	return Errorf(Rejected, "/%s is not a record, and cannot be %s: rules declare the tree", at.path, done)
}

// Remove deletes a record or a scratch file.
func (s *Score) Remove(a Actor, path string) error {
	return s.refuseAt(a, Entry{Op: OpDelete, Path: clean(path)}, s.remove(a, path))
}

func (s *Score) remove(a Actor, path string) error {
	at, err := s.locate(path)
	switch {
	case err != nil:
		return err
	case at.leaf == "":
		return declaredByRule(at, "removed")
	case !at.isRecord():
		if !s.scratch.remove(at.path) {
			return s.missing(at)
		}
		return nil
	case s.withhold(a, at):
		return nil
	}
	var removed *Record
	err = s.transact(func(tx *Tx) (err error) {
		if removed, err = s.existing(tx.db, at); err != nil {
			return err
		}
		return tx.remove(a, removed, at)
	})
	if err == nil {
		s.vacate(vacancy{kind: deleted, actor: a, path: at.path, record: removed})
	}
	return err
}

// Mkdir makes an empty dot-directory, in memory, in a namespace's root. Codex's
// sandbox needs them as mount points. No other directory can be made.
func (s *Score) Mkdir(a Actor, path string) error {
	at, err := s.locate(path)
	if err == nil {
		if _, missing := s.stat(at); missing == nil {
			return Errorf(Exists, "%s exists already", at.path)
		}
		if at.ns != nil && at.parent().path == at.ns.Root && strings.HasPrefix(at.leaf, ".") {
			return s.scratch.mkdir(at.path)
		}
		err = Errorf(Rejected, "cannot make %s: rules declare the directories, and %s", at.path, s.describe(at.parent()))
	}
	return s.refuseAt(a, Entry{Op: "mkdir", Path: clean(path)}, err)
}

// Rmdir removes a dot-directory.
func (s *Score) Rmdir(a Actor, path string) error {
	at, err := s.locate(path)
	switch {
	case err != nil:
		return err
	case at.leaf == "":
		return s.refuseAt(a, Entry{Op: OpDelete, Path: at.path}, declaredByRule(at, "removed"))
	case !s.scratch.rmdir(at.path):
		return s.missing(at)
	}
	return nil
}
