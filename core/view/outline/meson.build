core_sources += files(
  'cells.c',
  'columns.c',
  'filter.c',
  'finds.c',
  'listing.c',
  'outline.c',
  'pivot.c',
  'places.c',
  'totals.c',
)
