test_programs += {
  'name': 'formats-recorded',
  'suite': 'mpi',
  'sources': files('recorded.c', '../histories.c'),
  'dependencies': recording,
  'depends': [tracers, traced],
  'is_parallel': false,
}

benchmark(
  'pack',
  find_program('../../bench/pack-size.sh'),
  args: [clew, executable('halo', '../../bench/halo.c', dependencies: mpich)],
  depends: tracers,
  timeout: 300,
)
