core_sources += files(
  'finder.c',
  'frames.c',
  'line-costs.c',
  'moves.c',
  'text.c',
)
