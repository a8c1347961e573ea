tracer_sources = files(
  'bindings.c',
  'call-stack.c',
  'call-table.c',
  'calls.c',
  'clock.c',
  'collectives.c',
  'comms.c',
  'completions.c',
  'contexts.c',
  'datatypes.c',
  'disk-budget.c',
  'ending.c',
  'frames.c',
  'held-file.c',
  'latest-call.c',
  'lifetime.c',
  'markers.c',
  'memory.c',
  'other-mpi.c',
  'output.c',
  'probes.c',
  'process.c',
  'routines.c',
  'settings.c',
  'signals.c',
  'sites.c',
  'table.c',
  'usual-calls.c',
  'writer.c',
  'yield.c',
)

tracer = []
foreach name, mpi : mpis
  tracer += shared_library(
    'clew-' + name,
    tracer_sources + system_sources,
    include_directories: system_includes,
    # The wrappers take their parameters' types from a table, which has pointers for arrays.
    c_args: cc.get_supported_arguments('-Wno-array-parameter'),
    dependencies: [mpi, dependency('threads'), dependency('dl')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: own_libdir,
  )
endforeach

marks_header = fs.copyfile('clew.h')
# In a folder of its own, so that the wrappers' -I shows a program no other header of the prefix.
install_headers('clew.h', subdir: 'clew')
import('pkgconfig').generate(
  name: 'clew',
  description: 'Marks phases, events and frames of an MPI program for Clew',
  subdirs: 'clew',
  variables: {'tracerdir': '${prefix}' / own_libdir},
)
