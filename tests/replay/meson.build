test_programs += {'name': 'plans', 'suite': 'core', 'sources': files('plans.c')}
if not mpich.found()
  subdir_done()
endif

# Programs to replay, as MPI-NAME.
replayed = []
foreach mpi_name, mpi : mpis
  foreach name, how : {
    'cuts': ['cuts.c', '0', []],
    'races': ['races.c', '2', []],
    'races-rebuilt': ['races.c', '0', ['-DCHATTY']],
  }
    replayed += executable(
      mpi_name + '-' + name,
      'programs' / how[0],
      c_args: ['-g', how[2], cc.get_supported_arguments('-Wno-stringop-overflow')],
      include_directories: ['../../tracer', '../mpi/programs'],
      dependencies: [mpi, dependency('threads')],
      override_options: 'optimization=' + how[1],
    )
  endforeach
  fortran = find_program('mpif90.' + mpi_name, required: false)
  if fortran.found() and find_program('gfortran', required: false).found()
    foreach interface : mpi_name == 'mpich' ? ['0', '2'] : ['1']
      replayed += custom_target(
        input: 'programs/race.F90',
        output: mpi_name + '-race-' + interface,
        command: [fortran, '-g', '-O0', '-w', '-DINTERFACE=' + interface, '@INPUT@', '-o', '@OUTPUT@'],
      )
    endforeach
  endif
endforeach

foreach name : ['breakpoints', 'consent', 'forcing', 'mirror']
  test_programs += {
    'name': name,
    'suite': 'mpi',
    'sources': files(name + '.c', 'replaying.c'),
    'dependencies': [recording, declare_dependency(include_directories: '../mpi')],
    'depends': [tracers, examples, traced, replayed],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
endforeach
