test_programs += {'name': 'diff-data', 'suite': 'core', 'sources': files('data.c'), 'dependencies': support}

if mpich.found()
  test_programs += {
    'name': 'diff-recorded',
    'suite': 'mpi',
    'sources': files('recorded.c'),
    'dependencies': support,
    'depends': [tracers, examples],
    'is_parallel': false,
  }
endif
