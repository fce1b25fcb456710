- id: ctxscope
  name: ctxscope
  description: Fail a commit that leaves agent instructions stale or over their token budget.
  entry: ctxscope check --repo-only
  language: python
  # Deleting or moving any file can break a reference, and pre-commit lists no deleted files.
  always_run: true
  pass_filenames: false
