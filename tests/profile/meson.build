test_programs += {'name': 'profile-streams', 'suite': 'core', 'sources': files('streams.c'), 'dependencies': workloads}
test_programs += {'name': 'profile-views', 'suite': 'core', 'sources': files('views.c')}
test_programs += {'name': 'profile-overview', 'suite': 'core', 'sources': files('overview.c')}

if mpich.found()
  test_programs += {
    'name': 'profile-runs',
    'suite': 'mpi',
    'sources': files('runs.c'),
    'dependencies': recording,
    'depends': [
      tracers,
      executable('mpich-sleeper', 'sleeper.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0'),
    ],
    'is_parallel': false,
  }
endif
