# What both the tracer and the core know of streams. It uses libc and Zstandard.
format_sources = files(
  'abridge/abridger.c',
  'abridge/choice.c',
  'abridge/operations.c',
  'abridge/output.c',
  'abridge/requests.c',
  'abridge/survey.c',
  'abridge/tables.c',
  'abridge/turns.c',
  'blocks.c',
  'byte-array.c',
  'functions.c',
)
