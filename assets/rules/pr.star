# The wording of pull requests, for builtin:landing-pr.
load("tasks.star", "shorten", "some")

OBSTACLES = {
    "cancelled": "%s was cancelled, or waits for approval",
    "fails_on_base": "%s fails on the base branch too",
    "dequeued": "it was removed from the merge queue (%s)",
}

def description(task, subject, words):
    """subject and words are those of its commit, which has the author's notes and commit messages."""
    issue, url = task.get("issue"), task.get("url")
    closes = type(issue) == "int" and 0 < issue and issue < 1 << 31
    asked = task["body"].strip() if type(task.get("body")) == "string" and not closes else ""  # an issue's text is a click away
    return {
        "title": subject, "body": "\n\n".join([part for part in (asked, words) if part]),
        "issue": issue if closes else 0, "issue_url": url if type(url) == "string" else "",
    }

def in_the_way(obstacles):
    """What only the human can clear, or None."""
    names = {kind: [each["what"] for each in obstacles if each["kind"] == kind] for kind in OBSTACLES}
    return "; ".join([OBSTACLES[kind] % some(names[kind], 3) for kind in OBSTACLES if names[kind]]) or None

def place(remark):
    where = remark.get("file", "") + (":%d" % remark["line"] if remark.get("line") else "")
    return where + (" (a removed line)" if remark.get("removed") else " (changed since)" if remark.get("outdated") else "")

def note(remark):
    text = "%s (from @%s)" % (remark["text"] or "Changes are needed.", remark["author"])
    return place(remark) + "\n" + text if remark.get("file") else text

def failure(check):
    return "\n".join([part for part in ("%s: %s" % (check["name"], check.get("url", "")), check.get("summary"), check.get("log")) if part])

def for_author(task, news):
    """The reason and the text of one return, with all that is new."""
    failed, remarks, parts = news.get("failed") or [], news.get("remarks") or [], []
    if news.get("conflict"):
        files = " in " + some(news["conflicts"], 50) if news.get("conflicts") else ""
        parts.append("Pull request #%d conflicts with %s%s." % (task["pr"]["number"], task["landing"]["proposal"]["target"]["branch"], files))
    if failed:
        parts.append("These checks failed on pull request #%d: %s." % (task["pr"]["number"], some([check["name"] for check in failed], 50)))
    if remarks:
        parts += ["Pull request #%d has these comments:" % task["pr"]["number"]] + [note(remark) for remark in remarks]
    parts += [failure(check) for check in failed[:20]]
    return "ci" if failed else "review" if remarks else "conflict", "\n\n".join(parts)

def asides(label, id, news):
    """What the human is shown, and no agent is. A flood of comments makes only a few notices."""
    texts, shown = [], 3
    for remarks, lead in (
        (news.get("approvals") or [], "%s was approved, with a comment" % label),
        (news.get("outsiders") or [], "%s has an outsider's comment, which `rt task return %s TEXT` would pass on" % (label, id)),
    ):
        for each in remarks[:shown]:
            where = " on " + place(each) if each.get("file") else ""
            texts.append("%s. @%s%s: %s %s" % (lead, each["author"], where, shorten(each["text"], 240) or "Changes are needed.", each["url"]))
        if len(remarks) > shown:
            texts.append("%s has %d more such comments, from %s on" % (label, len(remarks) - shown, remarks[shown]["url"]))
    return texts
