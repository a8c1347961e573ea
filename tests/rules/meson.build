if mpich.found()
  rule_options = {'c_args': ['-g', '-w'], 'override_options': 'optimization=0'}
  rule_programs = [executable('mpich-arguments', 'programs/arguments.c', dependencies: mpich, kwargs: rule_options)]
  foreach mpi_name, mpi : mpis
    rule_programs += executable(
      mpi_name + '-conduct',
      'programs/conduct.c',
      dependencies: [mpi, dependency('threads')],
      kwargs: rule_options,
    )
  endforeach
  test_programs += {
    'name': 'rules',
    'suite': 'mpi',
    'sources': files('rules.c'),
    'dependencies': recording,
    'depends': [tracers, rule_programs],
    'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
    'is_parallel': false,
  }
endif
