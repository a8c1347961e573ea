core_sources += files(
  'diagnostic.c',
  'drafts.c',
  'words.c',
)
