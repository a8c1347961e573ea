machines = files('machines.c')
test_programs += [
  {'name': 'topology', 'suite': 'core', 'sources': [files('layout.c'), machines]},
  {'name': 'topology-files', 'suite': 'core', 'sources': files('files.c')},
]
if mpich.found()
  test_programs += [
    {
      'name': 'topology-probe',
      'suite': 'mpi',
      'sources': files('probe.c'),
      'depends': [probe, tracers, examples],
      'env': open_mpi.found() ? {'CLEW_TEST_OPEN_MPI': '1'} : {},
      'is_parallel': false,
    },
  ]
endif

benchmark('topology', executable('bench-topology', 'bench.c', machines, dependencies: core), timeout: 300)
