# What the rules for landing share. A task has a `landing` exactly while it has work that has not landed.
load("tasks.star", "change", "put_back", "tasks")

STATES = ("review", "queued", "checking")

def settings(project):
    """The `land:` that counts for a project. With a `problem`, nothing may land."""
    table = db.table("land_settings")
    found = table.query(where={"project": project}, limit=1)
    return found[0] if found else {"id": str(table.count() + 1), "project": project}

def target_of(task, land):
    work = task.get("landing") or {}
    return land.get("branch") or (work.get("outside") or {}).get("started_from") or "rt/landed"

def with_landing(task, **fields):
    """The task's `landing` with these fields changed. None removes one."""
    return {field: value for field, value in dict(task.get("landing") or {}, **fields).items() if value != None}

def finish(task, **fields):
    change(task, dict(fields, state="done", landing=None, delay=None))

def send_back(task, reason, text, lost_try):
    """Returns a finished task to its author."""
    put_back(task, lost_try, returned={"reason": reason, "text": text}, kept_for=task.get("owner"))

def tail(output, lines=40):
    """The end of a job's output."""
    return "\n".join(["".join(list(line[:1200].codepoints())[:300]) for line in output.strip().split("\n")[-lines:]])
