core_sources += files(
  'leaks.c',
  'rules.c',
)
