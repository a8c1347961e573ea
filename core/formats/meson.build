core_sources += files(
  'bundle.c',
  'csv.c',
  'formats.c',
  'records.c',
  'sites.c',
  'stream-times.c',
  'stream.c',
  'table-links.c',
  'table.c',
)
