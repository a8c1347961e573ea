core_sources += files(
  'anneal.c',
  'estimate.c',
  'layout.c',
  'matrix-rows.c',
  'matrix-shape.c',
  'matrix.c',
  'measurement.c',
  'open.c',
  'slow.c',
  'summary.c',
  'topology.c',
)
