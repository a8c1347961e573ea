core_sources += files(
  'critical-path.c',
  'profile.c',
  'render.c',
  'rows.c',
  'stretches.c',
  'timing.c',
  'tree.c',
  'waits.c',
)
