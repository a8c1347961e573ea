core_sources += files(
  'debug-files.c',
  'frames.c',
  'owners.c',
  'ranges.c',
  'routine-names.c',
  'scopes.c',
  'source-paths.c',
  'statements.c',
  'symbols.c',
  'types.c',
  'variables.c',
)
