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
  'frames.c',
  'lifetime.c',
  'markers.c',
  'memory.c',
  'other-mpi.c',
  'output.c',
  'probes.c',
  'process.c',
  'routines.c',
  'settings.c',
  'sites.c',
  'table.c',
  'writer.c',
  'yield.c',
)

# One tracer for each MPI that is installed, since their handles differ.
mpis = {'mpich': mpich}
open_mpi = dependency('ompi-c', required: false, include_type: 'system')
if open_mpi.found()
  mpis += {'openmpi': open_mpi}
endif

tracer = []
foreach name, mpi : mpis
  tracer += shared_library(
    'clew-' + name,
    tracer_sources,
    # The wrappers take their parameters' types from a table, which has pointers for arrays.
    c_args: cc.get_supported_arguments('-Wno-array-parameter'),
    dependencies: [mpi, dependency('threads'), dependency('dl')],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

configure_file(input: 'clew.h', output: 'clew.h', copy: true)
