core_sources += files(
  'arena.c',
  'bits.c',
  'column.c',
  'error.c',
  'id-set.c',
  'memory.c',
  'parallel.c',
  'paths.c',
  'progress.c',
  'skip-set.c',
  'text.c',
  'value.c',
)
