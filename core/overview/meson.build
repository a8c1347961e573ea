core_sources += files(
  'ending.c',
  'findings.c',
  'frames.c',
  'program.c',
  'remarks.c',
  'time.c',
)
