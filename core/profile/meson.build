core_sources += files(
  'critical-path.c',
  'ledger.c',
  'parts.c',
  'profile.c',
  'render.c',
  'rows.c',
  'stretches.c',
  'timing.c',
  'totals.c',
  'tree.c',
  'waits.c',
)
