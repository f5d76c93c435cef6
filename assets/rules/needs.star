# Keeps `waiting_on` and `stuck` true, for builtin:task-needs.
load("tasks.star", "change", "tasks")

_WIDE = 50  # tasks: more than a search reads at once, or a refusal names
_NAMED = 5  # needs that `stuck` names

def _retired():
    """A record for each deleted task that others needed. `met` lists those for which it was done."""
    return db.table("tasks_retired")

def _ids(value):
    return [id for id in value if type(id) == "string"] if type(value) == "list" else []

def _dependents(id, limit=0):
    return tasks().query(where={"needs": {"contains": id}}, limit=limit)

def standing(task):
    """All that a dependent cares about."""
    if not task:
        return "missing"
    return task["state"] if task.get("state") in ("done", "failed") else "open"

def check_needs(task, was):
    """Refuses needs that could never be met."""
    needs = task.get("needs")
    if needs != None and (_ids(needs) != needs or "" in needs):
        reject('needs must be a list of task ids, such as ["schema", "login"]', code="invalid")
    cycle = _cycle(task["id"], set(_ids(needs)) - set(_ids(was.get("needs"))))
    if len(cycle) > _WIDE:
        cycle = cycle[:10] + ["(%d more)" % (len(cycle) - 20)] + cycle[-10:]
    if cycle:
        reject("these tasks would wait for each other forever: " + " -> ".join(cycle), code="invalid")

def _cycle(start, new_needs):
    """The way from a task back to itself, or []."""
    reached_from = {need: start for need in new_needs}
    todo = list(new_needs)
    # A cycle also runs the other way. Following both ends the search with the shorter of the two.
    waiters, todo_back = set([start]), [start]
    while todo and start not in reached_from:
        if todo_back:
            found = [task["id"] for task in _dependents(todo_back.pop(), limit=_WIDE)]
            todo_back += [id for id in found if id not in waiters]
            waiters.update(found)
            if len(found) == _WIDE or any([id in reached_from for id in found]):
                todo_back = []  # the way forward must decide
            elif not todo_back:
                return []
        id = todo.pop()
        for need in _ids((tasks().get(id) or {}).get("needs")):
            if need not in reached_from:
                reached_from[need] = id
                todo.append(need)
    if start not in reached_from:
        return []
    cycle = [start, reached_from[start]]
    while cycle[-1] != start:
        cycle.append(reached_from[cycle[-1]])
    return reversed(cycle)

def _met_earlier(id, dependent):
    return dependent["id"] in (_retired().get(id) or {}).get("met", [])

def _scattered(id):
    return hash(id) * 2654435761 % 4294967296

def review(task, was, unmet=None):
    """Sets waiting_on and stuck from each need, and returns waiting_on. was is the task as last reviewed."""
    if not task:  # another rule has just deleted it
        return []
    met = set(_ids(was.get("needs"))) - set(_ids(was.get("waiting_on"))) - set([unmet])
    waiting, blocking = [], {}
    for id in set(_ids(task.get("needs"))):
        state = standing(tasks().get(id))
        if state == "done" or id in met and (state == "missing" or _met_earlier(id, task)):
            continue
        waiting.append(id)
        if state != "open":
            blocking[id] = state

    # Writing a need that is named calls for another review. With the named ones scattered, writing
    # n needs in any order makes about log n reviews, and not n.
    named = blocking.keys() if len(blocking) <= _NAMED else sorted(blocking, key=_scattered)[:_NAMED]
    reasons = []
    for id in named:
        what = "failed" if blocking[id] == "failed" else "was deleted" if _retired().get(id) else "does not exist"
        reasons.append("needs %s, which %s" % (id, what))
    change(task, {"waiting_on": waiting or None, "stuck": "; ".join(reasons) or None, "stuck_on": named or None})
    return waiting

def _retire(id, dependents, was_done):
    met = set((_retired().get(id) or {}).get("met", []))
    if was_done:
        met.update([task["id"] for task in dependents])
    _retired().upsert(id, {"met": list(met)})

def pass_on(id, was, now, undo):
    """Brings the dependents of a task up to date with a change in its standing."""
    if was == "missing" and undo:
        _retired().delete(id)
    if now == "open" and was != "done":  # it only stops being a reason to be stuck
        dependents = tasks().query(where={"stuck_on": {"contains": id}})
        dependents += tasks().query(where={"waiting_on": {"contains": id}, "stuck_on": None})
    else:
        dependents = _dependents(id)
    if now == "missing" and dependents and not undo:
        _retire(id, dependents, was == "done")
        if was == "done":
            return  # a need that was met stays met
    met_earlier = set((_retired().get(id) or {}).get("met", [])) if dependents else set()
    for task in dependents:
        waiting = _ids(task.get("waiting_on"))
        if task.get("state") == "done" or task["id"] in met_earlier and id not in waiting:
            continue
        if now == "done" and id not in task.get("stuck_on", [id] if "stuck" in task else []):  # the usual case reads no other need
            change(task, {"waiting_on": [other for other in waiting if other != id] or None})
        else:
            review(task, task, unmet=id if was == "done" else None)
