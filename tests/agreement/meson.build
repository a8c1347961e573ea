if mpich.found()
  agreement_programs = []
  foreach name : ['parts', 'setups', 'send-modes']
    agreement_programs += executable(
      'mpich-' + name,
      'programs' / name + '.c',
      c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow', '-Wno-stringop-overread')],
      include_directories: ['../../tracer', '../mpi/programs'],
      dependencies: mpich,
      override_options: 'optimization=0',
    )
  endforeach
  test_programs += {
    'name': 'agreement',
    'suite': 'mpi',
    'sources': files('runs.c'),
    'dependencies': recording,
    'depends': [tracers, agreement_programs],
    'is_parallel': false,
  }
endif
