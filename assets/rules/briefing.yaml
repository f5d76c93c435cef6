# What an agent is told at the start of each conversation, and so also after /clear and on resume.
name: builtin:briefing
priority: 1000
match: {event: session-start}
actions:
  - type: starlark
    script: |
      load("tasks.star", "quote")

      MAIL = ('Messages from the user ("human"), other agents and Ragtime reach you by themselves, between ' +
          "[ragtime message …] and [ragtime end]. Act on them; do not poll for them.")

      # Paths are spelt out, since a CLI asks before it runs a command with a variable in it.
      FILES = """They share work through plain files; FS/README.md has the details.
      - Tasks: see FS/ready/. Claim one with: mv FS/tasks/pending/ID.json FS/tasks/active/
        If mv fails, another agent has it. When it is done: mv FS/tasks/active/ID.json FS/tasks/done/
      - Messages: echo '{"text":"…"}' > FS/messages/NAME/inbox/UNIQUE.json, where NAME is an agent or human.
      - Run each of these as a command of its own, with the full paths."""

      MCP = """They share work through the MCP tools of ragtime: list, read, write, update, move, remove and send.
      Read README.md with them for the details. Its paths are not on your disk, and start at the top, as here.
      - Tasks: list ready. To claim one, move tasks/pending/ID.json to tasks/active/
        If that fails, another agent has it. When it is done, move tasks/active/ID.json to tasks/done/
      - Messages: send to an agent's name, or to human.
      - If you lack these tools, the command `rt tool` has the same ones."""

      COMMAND = """They share work through the command `rt tool`, whose paths are not on your disk.
      `rt tool read README.md` has the details; where it says ls, cat, mv or rm, use list, read, move or remove.
      - Tasks: rt tool list ready. Claim one with: rt tool move tasks/pending/ID.json tasks/active/
        If that fails, another agent has it. When it is done: rt tool move tasks/active/ID.json tasks/done/
      - Edits: rt tool update PATH '{"notes":"…"}', or rt tool write PATH 'TEXT' for a new record.
      - Messages: rt tool send NAME 'TEXT', where NAME is an agent or human.
      - Run each of these as a command of its own, with any text in single quotes."""

      how = {"files": FILES.replace("FS", quote(event.mount)), "mcp": MCP, "command": COMMAND}[agents.access(event.shell_id or event.session_id)]
      response.inject_context("You are %s, one of the agents in a Ragtime session. %s\n%s" % (event.session_id, how, MAIL))
tests:
  - name: an agent learns its name, and the way in that works
    agents: [{name: ann}, {name: bob, access: mcp}, {name: cy, access: command}]
    steps:
      - event: session-start
        as: ann
        expect: {context: ["You are ann, one of the agents in a Ragtime session. They share work through plain files; /fs/README.md"]}
      - {event: session-start, as: bob, expect: {context: [through the MCP tools of ragtime]}}
      - {event: session-start, as: cy, expect: {context: [rt tool move tasks/pending/ID.json tasks/active/]}}
