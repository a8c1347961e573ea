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

explore_folders = include_directories('../mpi', '../replay')
exploring = declare_dependency(
  link_with: static_library('exploring', 'exploring.c', '../replay/replaying.c', include_directories: explore_folders, dependencies: support),
  include_directories: explore_folders,
  dependencies: recording,
)

foreach name, more : {'failures': [], 'passes': [], 'enumeration': ['naive.c']} + (has_gui ? {'window': []} : {})
  test_programs += {
    'name': 'explore-' + name,
    'suite': name == 'window' ? 'window' : 'mpi',
    'sources': files(name + '.c', more),
    'dependencies': [exploring, name == 'window' ? driver : []],
    'depends': [tracers, examples, explored],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
endforeach
