test_programs += [
  {'name': 'check-tables', 'suite': 'core', 'sources': files('tables.c')},
  {'name': 'check-collective-tables', 'suite': 'core', 'sources': files('collective-tables.c')},
  {'name': 'check-nans', 'suite': 'core', 'sources': files('nans.c')},
  {'name': 'check-random', 'suite': 'core', 'sources': files('random.c', 'simulator.c')},
]

if mpich.found()
  faults = []
  foreach mpi_name, mpi : mpis
    faults += executable(
      mpi_name + '-faults',
      'programs/faults.c',
      c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow')],
      include_directories: ['../../tracer', '../mpi/programs'],
      dependencies: [mpi, dependency('threads')],
      override_options: 'optimization=0',
    )
  endforeach
  test_programs += {
    'name': 'check-runs',
    'suite': 'mpi',
    'sources': files('runs.c'),
    'dependencies': recording,
    'depends': [tracers, faults],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
  test_programs += {
    'name': 'check-examples',
    'suite': 'mpi',
    'sources': files('examples.c'),
    'dependencies': recording,
    'depends': tracers,
    'is_parallel': false,
  }
  buffer_programs = []
  fortran = find_program('mpif90.mpich', required: false)
  foreach level : ['0', '2']
    buffer_programs += executable(
      'mpich-buffers-' + level,
      'programs/buffers.c',
      c_args: ['-g', '-w', '-fno-sanitize=all', '-fno-optimize-sibling-calls'],
      dependencies: [mpich, dependency('threads')],
      override_options: 'optimization=' + level,
    )
    if fortran.found() and find_program('gfortran', required: false).found()
      buffer_programs += custom_target(
        input: 'programs/sections.f90',
        output: 'mpich-sections-' + level,
        command: [fortran, '-g', '-w', '-O' + level, '-cpp', '-Dgrid=grid' + level, '-J@OUTDIR@', '@INPUT@', '-o', '@OUTPUT@'],
      )
    endif
  endforeach
  test_programs += {
    'name': 'check-buffer-runs',
    'suite': 'mpi',
    'sources': files('buffer-runs.c'),
    'dependencies': recording,
    'depends': [tracers, buffer_programs],
    'is_parallel': false,
  }
  test_programs += {
    'name': 'check-lawful-runs',
    'suite': 'mpi',
    'sources': files('lawful-runs.c'),
    'dependencies': recording,
    'depends': [
      tracers,
      executable(
        'mpich-lawful',
        'programs/lawful.c',
        include_directories: ['../../tracer', '../mpi/programs'],
        dependencies: [mpich, dependency('threads')],
      ),
    ],
    'is_parallel': false,
  }
  test_programs += {
    'name': 'check-collective-runs',
    'suite': 'mpi',
    'sources': files('collective-runs.c'),
    'dependencies': recording,
    'depends': [
      tracers,
      executable(
        'mpich-groups',
        'programs/groups.c',
        include_directories: ['../../tracer', '../mpi/programs'],
        dependencies: mpich,
      ),
    ],
    'is_parallel': false,
  }
  test_programs += {
    'name': 'check-nan-runs',
    'suite': 'mpi',
    'sources': files('nan-runs.c'),
    'dependencies': recording,
    'depends': [
      tracers,
      executable(
        'mpich-nans',
        'programs/nans.c',
        c_args: '-g',
        dependencies: mpich,
        override_options: 'optimization=0',
      ),
    ],
    'is_parallel': false,
  }
  test_programs += {
    'name': 'check-hangs',
    'suite': 'mpi',
    'sources': files('hangs.c'),
    'dependencies': recording,
    'depends': [
      tracers,
      executable(
        'mpich-hangs',
        'programs/hangs.c',
        include_directories: ['../../tracer', '../mpi/programs'],
        dependencies: [mpich, dependency('threads')],
      ),
    ],
    'is_parallel': false,
  }
endif
