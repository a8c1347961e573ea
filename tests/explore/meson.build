if not mpich.found()
  subdir_done()
endif

# Programs to explore, as MPI-NAME.
explored = []
foreach mpi_name, mpi : mpis
  foreach name : ['orders', 'scripted']
    explored += executable(
      mpi_name + '-' + name,
      'programs' / name + '.c',
      c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow')],
      include_directories: ['../../tracer', '../mpi/programs'],
      dependencies: mpi,
      override_options: 'optimization=0',
    )
  endforeach
endforeach

foreach name, more : {'failures': [], 'passes': [], 'enumeration': ['naive.c']}
  test_programs += {
    'name': 'explore-' + name,
    'suite': 'mpi',
    'sources': files(name + '.c', 'exploring.c', '../replay/replaying.c', more),
    'dependencies': [recording, declare_dependency(include_directories: ['../mpi', '../replay'])],
    'depends': [tracers, examples, explored],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
endforeach
