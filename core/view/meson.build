core_sources += files(
  'diagram-draw.c',
  'diagram.c',
  'excerpt.c',
  'filter.c',
  'matrix.c',
  'outline.c',
  'phrases.c',
  'saved.c',
  'snapshot.c',
  'table.c',
  'timeline.c',
)
