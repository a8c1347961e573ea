tracer = shared_library(
  'clew-mpich',
  'calls.c',
  'names.c',
  'wrap-collectives.c',
  'wrap-completions.c',
  'wrap-lifetime.c',
  'wrap-messages.c',
  'writer.c',
  dependencies: [mpich, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
)
