# What the rules for tasks share. A rule of yours can load it too.

TRIES = 3

# The order in which work is taken. A number means the level at that place, and any larger one means low.
PRIORITIES = ["critical", "high", "normal", "low"]

# The actor of the commands that only Ragtime itself may give.
RAGTIME = "ragtime"

# The actor of `rt tool` and `rt mcp` outside any session. Like the human it owns nothing, but it has only an agent's rights.
UNKNOWN = "agent:unknown"

def tasks():
    return db.table("tasks")

# Sessions

def running(who):
    """The session with that id or name, unless it has exited."""
    session = agents.get(who) if type(who) == "string" else None
    return session if session and session["state"] != "exited" else None

def spent(session):
    """What a member of a team has spent since the last `rt down`, in this session and in those before it."""
    total = session["cost_usd"] or 0
    for earlier in db.table("spending").query(where={"project": session["project"], "member": session["team"]["member"]}):
        if earlier["id"] != session["shell_id"]:
            total += earlier["cost_usd"]
    return total

def over_budget(session):
    budget = session["team"] and session["team"]["budget_usd"]
    return bool(budget) and spent(session) >= budget

def team_projects():
    """The projects whose team is up."""
    return agents.teams()

def project_name(root):
    return root.split("/")[-1]

def is_for(task, project):
    """Whether a task may be done in a project. It can name one by its root or by its name, or name none."""
    return task.get("project") in (None, project, project_name(project))

def projects_for(project):
    """What the `project` of a task may say for it to be handed out there. What could be meant for either of two teams goes to neither."""
    name, teams = project_name(project), team_projects()
    if len(teams) <= 1 or not project:
        return [project, name, None]
    return [project] if [root for root in teams if root != project and project_name(root) == name] else [project, name]

# Claims

def owner_of(task):
    """The id of the session that has the task or last had it. A rule may have given it by writing only a name."""
    return task.get("owner_id") or task.get("owner")

def holder(task):
    """The id of the session that is at work on the task, or None."""
    return owner_of(task) if task and task.get("state") == "active" else None

def held_by(shell_id, name):
    """The tasks that a session is at work on."""
    by_id = tasks().query(where={"state": "active", "owner_id": shell_id}) if shell_id else []
    return by_id + tasks().query(where={"state": "active", "owner": name, "owner_id": None})

def why_busy(session, but=None):
    """Says so if the session's worktree has a task in it, other than that one."""
    for other in agents.list() if session["worktree"] else []:
        for task in held_by(other["shell_id"], other["name"]) if other["worktree"] == session["worktree"] else []:
            if task["id"] != but:
                return "the worktree of %s holds task %s, and takes one at a time: finish that first" % (session["name"], task["id"])
    return None

def is_mover(event, session_id):
    """Whether the event is that session's doing."""
    return bool(event.session_id) and session_id in (event.shell_id, event.session_id)

def claim(id, who, by=None):
    """Moves a task to active/ as that session's own mv would. Returns None, or the refusal."""
    path = tasks().path(id)
    if not path:
        return {"why": "no task has the id %s: see rt task list" % id, "code": "not-found"}
    return db.move(path, "tasks/active/", actor=who, by=by)

def or_reject(refusal):
    if refusal:
        reject(refusal["why"], code="rejected" if refusal["code"] == "failed" else refusal["code"])

def in_order(where, limit):
    """The first tasks that match, by priority and then by age."""
    oldest = tasks().query(where=where, limit=limit + 1)
    if len(oldest) < 2:
        return oldest
    found = {}
    for number, level in enumerate(PRIORITIES[:-1]):
        spellings = [level, number, level.title(), level.upper()] + ([None] if level == "normal" else [])
        found.update({task["id"]: task for task in tasks().query(where=dict(where, priority=spellings), limit=limit)})
        if len(found) >= limit:
            break
    return (found.values() + [task for task in oldest if task["id"] not in found])[:limit]

def change(task, fields):
    """Updates the fields that differ."""
    differing = {field: value for field, value in fields.items() if task.get(field) != value}
    if differing:
        tasks().update(task["id"], differing)

def put_back(task, lost_try=None, **fields):
    """Returns a task to pending/. lost_try says why that costs a try; the last one fails the task."""
    fields = dict({"state": "pending", "owner": None, "owner_id": None, "delay": None}, **fields)
    if lost_try:
        tried = task.get("attempts")
        fields["attempts"] = (tried if type(tried) == "int" else 0) + 1
        if fields["attempts"] >= TRIES:
            fields.update(state="failed", kept_for=None, failure="tried %d times; the last time, %s" % (fields["attempts"], lost_try))
            notify("%s failed: it was %s. To try again, run `rt task move %s pending`" % (named(task), fields["failure"], task["id"]),
                cause=("tasks", task["id"]), as_long_as={"state": "failed"})
    tasks().update(task["id"], fields)

# Words

def shorten(value, limit, more="…"):
    text = value if type(value) == "string" else json.encode(value)
    letters = list(text[:4 * limit + 4].codepoints())  # an index counts bytes
    return "".join(letters[:limit]) + (more if len(letters) > limit else "")

def named(task):
    """A task as the human knows it: by its title, if it has one."""
    title = " ".join(shorten(task.get("title") or "", 80).split())
    return 'task "%s"' % title if title else "task " + task["id"]

def with_pointer(text, task):
    """Ends a notice with where to read more, which also gives the id that commands take."""
    return "%s%s See `rt task show %s`" % (text, "" if text.endswith((".", "?", "!", "…")) else ".", task["id"])

def retold(value, limit, more="…"):
    """Another's words, for a message of Ragtime's. A line that opens as Ragtime's report of the human's would is marked as quoted."""
    lines = shorten(value, limit, more).splitlines()
    opening = lambda line: "".join([c for c in line[:80].lower().elems() if c.isalpha()])
    return "\n".join(["> " + line if opening(line).startswith(("humancommented", "humanedited", "areviewersent")) else line for line in lines])

def some(names, limit=10):
    return ", ".join(names[:limit]) + (" and %d more" % (len(names) - limit) if len(names) > limit else "")

def quote(word):
    plain = word.replace("/", "").replace(".", "").replace("-", "").replace("_", "").isalnum()
    return word if plain else "'" + word.replace("'", "'\\''") + "'"
