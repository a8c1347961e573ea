core_sources += files(
  'anneal.c',
  'estimate.c',
  'layout.c',
  'matrix.c',
  'measurement.c',
  'open.c',
  'slow.c',
  'summary.c',
  'topology.c',
)
