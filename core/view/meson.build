core_sources += files(
  'outline.c',
  'phrases.c',
  'saved.c',
  'snapshot.c',
  'table.c',
)
