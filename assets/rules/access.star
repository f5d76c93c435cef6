# How to tell a session to use the tree: by files or, with no mount, by the tools that it has.

load("tasks.star", "quote")

def _call(who, tool, args):
    if agents.access(who) == "mcp":
        return 'the MCP tool "%s" of ragtime, with %s' % (tool, json.encode(args))
    return " ".join(["rt tool", tool] + [quote(value if type(value) == "string" else json.encode(value)) for value in args.values()])

def _has_files(who):
    return agents.access(who) == "files"

def _file(id):
    return "tasks/active/%s.json" % id

# Each of these is about the task that the session holds.

def how_to_read(event, who, id):
    return "in %s/%s" % (event.mount, _file(id)) if _has_files(who) else "with " + _call(who, "read", {"path": _file(id)})

def how_to_add_notes(who, id):
    if _has_files(who):
        return 'add "notes" to that file for the tasks that follow, and'
    return "leave notes for the tasks that follow, with %s\nand then" % _call(who, "update", {"path": _file(id), "fields": {"notes": "…"}})

def how_to_move(event, who, id, state):
    if _has_files(who):
        return "mv %s %s" % (quote("%s/%s" % (event.mount, _file(id))), quote("%s/tasks/%s/" % (event.mount, state)))
    return _call(who, "move", {"from": _file(id), "to": "tasks/%s/" % state})
