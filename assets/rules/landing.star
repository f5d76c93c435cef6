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

def run_step(verb, task, worktree, **more):
    """Begins a step in git on a task's branch, and returns its job."""
    work = task["landing"]
    data = {field: work.get(field) for field in ("base", "began", "others", "found", "via")}
    data.update(more, id=task["id"], project=task["project"], worktree=worktree, commit=task.get("commit"))
    data.update(returned="returned" in task, finished=task.get("state") in STATES, proposed="pr" in task)
    data.update({"from": (work.get("outside") or {}).get("started_from"), "pushed": (work.get("proposal") or {}).get("head")})
    return jobs.run(["rt:land-" + verb, task["id"]], queue="worktree" + (worktree or task["project"]), data=data)

def approvals(land):
    """Sums up the settings that say which work the human must approve."""
    return [bool(land.get("review")), land.get("hold", [])]

def save(task, worktree=None, **more):
    """Has a task's work committed, measured and judged. builtin:landing-work goes on from there."""
    change(task, {"landing": with_landing(task, step="saving", risks=None, approvals=approvals(settings(task["project"])),
        job=run_step("save", task, worktree, **more))})

def finish(task, **fields):
    change(task, dict(fields, state="done", landing=None, delay=None, held=None))

def send_back(task, reason, text, lost_try):
    """Returns a finished task to its author."""
    put_back(task, lost_try, returned={"reason": reason, "text": text}, kept_for=task.get("owner"))

def tail(output, lines=40):
    """The end of a job's output."""
    return "\n".join(["".join(list(line[:1200].codepoints())[:300]) for line in output.strip().split("\n")[-lines:]])
