core_sources += files(
  'bundle.c',
  'csv.c',
  'folders.c',
  'formats.c',
  'pack.c',
  'records.c',
  'sites.c',
  'stream-times.c',
  'stream.c',
  'table-links.c',
  'table.c',
)
