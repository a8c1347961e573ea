core_sources += files(
  'columns.c',
  'csv-cells.c',
  'csv-events.c',
  'csv-sheet.c',
  'frames.c',
  'otf2-catalog.c',
  'otf2-events.c',
  'otf2-writer.c',
  'output.c',
  'pack-writer.c',
  'time-axis.c',
  'trace-events.c',
)
