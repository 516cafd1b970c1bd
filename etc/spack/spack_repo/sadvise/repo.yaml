repo:
  namespace: sadvise
  api: v2.0
