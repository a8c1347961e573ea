core_sources += files(
  'alignment.c',
  'causes.c',
  'comparison.c',
  'data-notes.c',
  'data-words.c',
  'differences.c',
  'noise.c',
  'onsets.c',
  'places.c',
  'report.c',
)
