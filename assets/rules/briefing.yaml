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

      COMMANDS = ("`rt fs cat README.md` explains how they share work; `rt fs ls|cat|write|mv` reaches the files " +
          "that it names, and `rt send NAME TEXT` sends a message.")

      how = FILES.replace("FS", quote(event.mount)) if event.extra.get("mounted") else COMMANDS
      response.inject_context("You are %s, one of the agents in a Ragtime session. %s\n%s" % (event.session_id, how, MAIL))
tests:
  - name: an agent learns its name, and the way in that works
    agents: [{name: ann}]
    steps:
      - event: session-start
        as: ann
        with: {extra: {mounted: true}}
        expect: {context: ["You are ann, one of the agents in a Ragtime session. They share work through plain files; /fs/README.md"]}
      - {event: session-start, as: ann, expect: {context: [rt send NAME TEXT]}}
