core_sources += files(
  'critical-path.c',
  'timing.c',
  'waits.c',
)
