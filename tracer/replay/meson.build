replay_sources = files(
  '../format/functions.c',
  '../process/bindings.c',
  '../process/other-mpi.c',
  '../process/signals.c',
  '../mpi/yield.c',
  'completions.c',
  'detours.c',
  'halt.c',
  'lifetime.c',
  'messages.c',
  'persistent.c',
  'probes.c',
  'rank.c',
  'stack.c',
  'strays.c',
  'turns.c',
  'wrappers.c',
)

# Each has its tracer's name, by which it finds the other MPI's beside it.
replayer = []
foreach name, mpi : mpis
  replayer += shared_library(
    'clew-' + name,
    replay_sources,
    c_args: cc.get_supported_arguments('-Wno-array-parameter'),
    include_directories: '..',
    dependencies: [mpi, dependency('threads'), dependency('dl')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: own_libdir / 'replay',
  )
endforeach
