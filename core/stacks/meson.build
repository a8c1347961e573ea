core_sources += files(
  'attach.c',
  'folding.c',
  'job.c',
  'json.c',
  'merging.c',
  'python.c',
  'recorded.c',
  'sample.c',
  'sources.c',
  'text.c',
  'tracee.c',
  'tree.c',
)
