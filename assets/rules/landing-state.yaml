name: builtin:landing-state
priority: -100
doc: |
  In a worktree, a task has a branch of its own, and you need not commit or merge. What is in the worktree when you
  move the task to `tasks/done/` is checked and put on the target branch. Meanwhile the task waits here, and you are
  free for the next. If it conflicts or fails the check, it comes back to `tasks/pending/`, and `returned` says why.
  Where work goes by pull request, that is opened and updated for you: do not push, and do not merge it.
vfs:
  - root: landing
    table: tasks
    dirs:
      - {name: review, filter: {state: review}, writable: true}
      - {name: queued, filter: {state: queued}, writable: true}
      - {name: checking, filter: {state: checking}}
      - {name: proposed, filter: {state: proposed}}
tests:
  - name: the directories are a second root on the tasks
    steps:
      - expect: {list: {landing: [review, queued, checking, proposed]}}
