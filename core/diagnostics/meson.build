core_sources += files(
  'drafts.c',
  'json.c',
  'text.c',
  'words.c',
)
