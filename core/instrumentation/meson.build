core_sources += files(
  'config.c',
  'selection.c',
)
