# Programs to trace, as MPI-NAME. Unoptimised, so that each call keeps its own source line.
traced = []
foreach mpi_name, mpi : mpis
  foreach name : ['collectives', 'endings', 'messages']
    traced += executable(
      mpi_name + '-' + name,
      'programs' / name + '.c',
      c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow')],
      include_directories: '../../tracer',
      dependencies: [mpi, dependency('threads')],
      override_options: 'optimization=0',
    )
  endforeach
endforeach

recording = declare_dependency(
  link_with: static_library('recording', 'recording.c', dependencies: support),
)

# MPI runs take every core, so they run alone.
foreach name : ['examples', 'pairing']
  test_programs += {
    'name': name,
    'suite': 'mpi',
    'sources': files(name + '.c'),
    'dependencies': recording,
    'depends': [tracer, examples, traced],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
endforeach

benchmark(
  'tracer',
  find_program('../bench/tracer-cost.sh'),
  args: [clew, executable('tracer-loop', '../bench/tracer-loop.c', dependencies: mpich)],
  depends: tracer,
  timeout: 600,
)
