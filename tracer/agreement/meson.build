tracer_sources += files(
  'common.c',
  'constructors.c',
  'file-settings-table.c',
  'file-settings.c',
  'neighbours.c',
  'part-lists.c',
  'parts.c',
  'send-buffers.c',
)
