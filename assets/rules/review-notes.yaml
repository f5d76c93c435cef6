# The server pins a new note to its line (`work`, `tree`, `quote`), or else gives it a `problem`.
name: builtin:review-notes
priority: -100
doc: |
  If you are asked to review an agent's or a task's work, read `rt diff NAME` and write a file for each note. The human
  sees them beside the diff, and sends them on.

      echo '{"for": "NAME", "file": "src/cart.go", "line": 12, "text": "This can overflow."}' > review-notes/open/UNIQUE.json

  `line` counts in the new file or, with `"removed": true`, in the old. Leave out `line` for a note on the file, and
  `file` too for one on all the work.
vfs:
  - root: review-notes
    table: review_notes
    text_field: text
    dirs:
      - {name: open, filter: {state: open}, writable: true}
      - {name: sent, filter: {state: sent}}
match: {event: vfs-write|vfs-move|vfs-delete, table: review_notes}
actions:
  - type: starlark
    script: |
      load("tasks.star", "RAGTIME", "running", "tasks")

      PLACE = ("for", "file", "line", "removed")
      PIN = ("work", "tree", "quote", "problem")
      KEPT = ("id", "updated_at", "state", "by", "by_id")

      def need(holds, why):
          if not holds:
              reject(why + '; a note is {"for": NAME or TASK, "file": PATH, "line": NUMBER, "text": TEXT}', code="invalid")

      def check(note):
          for field in note:
              need(field in PLACE + PIN + KEPT + ("text",), "a note has no field %r" % field)
          need([field for field in note if field in PLACE], 'this is plain text, or JSON with no "for"')
          name, file, line = note.get("for"), note.get("file"), note.get("line")
          need(type(name) == "string" and name, '"for" must name the agent or the task')
          need(type(note.get("text")) == "string" and note["text"].strip(), '"text" must say something')
          need(len(note["text"]) <= 16384, '"text" is over 16 KiB')
          need(file == None or type(file) == "string" and file, '"file" must be a path')
          need(file == None or not [part for part in file.split("/") if part in ("", ".", "..")], '"file" must be a path from the top of the repository, as rt diff shows it')
          need(line == None or type(line) == "int" and 0 < line and line < 1 << 31, '"line" must be a whole number from 1')
          need(line == None or file, '"line" needs a "file"')
          need(note.get("removed") in (None, False) or note["removed"] == True and line, '"removed" is true or false, and needs a "line"')
          if not trusted and not agents.get(name.removeprefix("agents/")) and not tasks().get(name.removeprefix("tasks/")):
              reject("no agent or task is called %s: see rt sh list and rt task list" % name, code="not-found")

      def write(note):
          check(note)
          fields = {"by": old.get("by", event.actor), "by_id": old.get("by_id", event.shell_id)}
          if event.actor == RAGTIME:
              if note.get("problem") and running(fields["by_id"]):
                  agents.nudge(fields["by_id"], "Your note %s is on no line: %s. Write it again." % (event.vfs_path, note["problem"]))
          elif old or not trusted:
              stays = not old.get("problem") and all([note.get(field) == old.get(field) for field in PLACE])
              fields.update({field: old.get(field) if stays else None for field in PIN})
          db.table("review_notes").update(event.id, fields)
          if old.get("state") != "sent":
              response.approve()  # the pin is no change that its author must have seen

      old, trusted = event.before or {}, event.actor in ("human", RAGTIME)
      if not trusted and old and (old.get("by_id") != event.shell_id or old.get("by") != event.actor):  # the human's shell may since have become an agent
          reject("%s wrote that note: choose another name for yours" % old.get("by"))
      if not trusted and event.event_type != "vfs-delete" and "sent" in (event.vfs_path.split("/")[1], old.get("state")):
          reject("only the human sends notes, and one that was sent stays as it is: write yours in review-notes/open/ under a new name")
      db.apply()
      if event.event_type == "vfs-write" and not event.undo:
          write(json.decode(event.vfs_data))
      elif event.event_type == "vfs-move":
          response.approve()  # into sent/
tests:
  - name: a note is signed, and only the server pins it
    agents: [{name: ann}, {name: bob}]
    steps:
      - write: review-notes/open/n.json
        body: {for: ann, file: a.go, line: 3, text: Why?, by: human, quote: forged}
        as: bob
        expect:
          files: {review-notes/open/n.json: {by: bob, line: 3, quote: null}}
          nudges: []
  - name: new words keep the pin, and a new place drops it
    steps:
      - {write: review-notes/open/n.json, body: {for: ann, file: a.go, line: 3, text: Why?, work: w, quote: x++}}
      - write: review-notes/open/n.json
        body: {for: ann, file: a.go, line: 3, text: Why so?}
        expect: {files: {review-notes/open/n.json: {quote: x++}}}
      - write: review-notes/open/n.json
        body: {for: ann, file: a.go, line: 4, text: Why so?, work: w, quote: x++}
        expect: {files: {review-notes/open/n.json: {quote: null, work: null}}}
  - name: a malformed note is refused with the cause
    agents: [{name: ann}]
    steps:
      - {write: review-notes/open/n.json, as: ann, body: just words, refused: this is plain text}
      - {write: review-notes/open/n.json, as: ann, body: {file: a.go, text: x}, refused: '"for" must name'}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, path: a.go, text: x}, refused: no field "path"}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, file: a.go, line: "3", text: x}, refused: whole number}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, line: 3, text: x}, refused: needs a "file"}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, file: /src/a.go, text: x}, refused: top of the repository}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, text: " "}, refused: must say something}
      - write: review-notes/open/n.json
        as: ann
        body: {for: nobody, text: x}
        refused: no agent or task is called nobody
        expect: {list: {review-notes/open: []}}
  - name: an agent cannot change, delete or send the notes on its work
    agents: [{name: ann}]
    steps:
      - {write: review-notes/open/n.json, body: {for: ann, text: Add a test}}
      - {write: review-notes/open/n.json, as: ann, body: {for: ann, text: Fine}, refused: human wrote that note}
      - {delete: review-notes/open/n.json, as: ann, refused: human wrote that note}
      - {write: review-notes/open/m.json, as: ann, body: {for: ann, text: x}}
      - {move: review-notes/open/m.json, to: review-notes/sent/, as: ann, refused: only the human sends}
      - {move: review-notes/open/n.json, to: review-notes/sent/, expect: {list: {review-notes/sent: [n.json]}}}
