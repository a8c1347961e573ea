replay_sources = files(
  '../format/functions.c',
  '../process/bindings.c',
  '../process/imports.c',
  '../process/signals.c',
  '../mpi/yield.c',
  'comm-table.c',
  'completions.c',
  'detours.c',
  'halt.c',
  'lifetime.c',
  'locks.c',
  'messages.c',
  'object-table.c',
  'objects.c',
  'persistent.c',
  'probes.c',
  'rank.c',
  'stack.c',
  'synchrony.c',
  'turns.c',
  'wrappers.c',
)

mpi_replayers = []
foreach name, mpi : mpi_headers
  mpi_replayers += shared_library(
    'clew-tracer-' + name,
    replay_sources,
    include_directories: '..',
    dependencies: [mpi, dependency('threads'), dependency('dl')],
    install_dir: own_libdir / 'replay',
    kwargs: tracer_options,
  )
endforeach

# Each has the name of a recording's dispatcher, and takes its place in a program that is linked to it.
exports = custom_target(input: mpi_replayers, output: 'exports.def', command: list_exports, capture: true)
replayer = []
foreach name, mpi : mpis
  replayer += shared_library(
    'clew-' + name,
    [dispatcher_sources, exports],
    include_directories: '..',
    install_dir: own_libdir / 'replay',
    kwargs: dispatcher_options,
  )
endforeach
