core_sources += files(
  'gcc.c',
  'places.c',
  'review.c',
  'sarif.c',
  'silencing.c',
  'suppressions.c',
)
