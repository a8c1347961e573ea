# These need neither MPI nor the rest of the tracer.
python_sources = files(
  'python/frames.c',
  'python/interpreter.c',
  'python/layout.c',
  'python/lines.c',
  'python/objects.c',
)

tracer_sources = files(
  'format/functions.c',
  'mpi/call-table.c',
  'mpi/calls.c',
  'mpi/collectives.c',
  'mpi/comms.c',
  'mpi/completions.c',
  'mpi/datatypes.c',
  'mpi/lifetime.c',
  'mpi/markers.c',
  'mpi/misses.c',
  'mpi/nesting.c',
  'mpi/objects.c',
  'mpi/own-threads.c',
  'mpi/probes.c',
  'mpi/request-lists.c',
  'mpi/threads.c',
  'mpi/usual-calls.c',
  'mpi/yield.c',
  'process/bindings.c',
  'process/ending.c',
  'process/other-mpi.c',
  'process/signals.c',
  'routines/call-stack.c',
  'routines/contexts.c',
  'routines/frames.c',
  'routines/memory.c',
  'routines/routines.c',
  'routines/settings.c',
  'stream/clock.c',
  'stream/disk-budget.c',
  'stream/held-file.c',
  'stream/latest-call.c',
  'stream/output.c',
  'stream/process.c',
  'stream/sites.c',
  'stream/table.c',
  'stream/writer.c',
)

tracer = []
foreach name, mpi : mpis
  tracer += shared_library(
    'clew-' + name,
    tracer_sources + python_sources + system_sources,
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
