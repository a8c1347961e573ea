core_sources += files(
  'routine-names.c',
  'symbols.c',
)
