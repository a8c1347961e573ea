if mpich.found()
  one_sided_programs = []
  io_library = static_library(
    'io',
    'programs/library.c',
    dependencies: mpich,
    override_options: ['debug=false', 'optimization=0'],
  )
  foreach name : ['races', 'epochs', 'files']
    foreach mpi_name, mpi : name == 'races' ? mpis : {'mpich': mpich}
      one_sided_programs += executable(
        mpi_name + '-' + name,
        'programs' / name + '.c',
        c_args: '-g',
        dependencies: mpi,
        link_with: name == 'files' ? io_library : [],
        override_options: 'optimization=0',
      )
    endforeach
  endforeach
  # The test and the benchmark build these. This target tells the linter its options.
  static_library('touches', 'programs/touches.c', 'programs/put-loop.c', dependencies: mpich, build_by_default: false)
  test_programs += {
    'name': 'one-sided',
    'suite': 'mpi',
    'sources': files('findings.c'),
    'dependencies': recording,
    'depends': [tracers, compiler_wrappers, one_sided_programs],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
  benchmark(
    'one-sided',
    find_program('check-cost.sh'),
    args: [clew, files('programs/put-loop.c')],
    depends: [tracers, compiler_wrappers],
    timeout: 1200,
  )
endif
