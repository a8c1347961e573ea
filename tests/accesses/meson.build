test_programs += {'name': 'accesses-tables', 'suite': 'core', 'sources': files('tables.c', '../formats/histories.c')}

if mpich.found()
  test_programs += {
    'name': 'accesses-runs',
    'suite': 'mpi',
    'sources': files('runs.c', '../formats/histories.c', '../replay/replaying.c'),
    'dependencies': [recording, declare_dependency(include_directories: '../mpi')],
    'depends': [
      tracers,
      executable('mpich-windows', 'windows.c', c_args: '-g', include_directories: '../../tracer', dependencies: mpich, override_options: 'optimization=0'),
    ],
    'is_parallel': false,
  }
endif
