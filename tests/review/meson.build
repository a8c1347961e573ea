test_programs += {'name': 'report', 'suite': 'report', 'sources': files('report.c')}
if not mpich.found()
  subdir_done()
endif

reviewed = executable(
  'mpich-flawed',
  'programs/flawed.c',
  c_args: '-g',
  include_directories: ['../../tracer', '../mpi/programs'],
  link_with: shared_library('vendor', 'programs/vendor.c', c_args: '-g0', dependencies: mpich, override_options: 'optimization=0'),
  dependencies: mpich,
  override_options: 'optimization=0',
)
test_programs += {
  'name': 'review',
  'suite': 'mpi',
  'sources': files('review.c'),
  'dependencies': exploring,
  'depends': [tracers, reviewed],
  'is_parallel': false,
}
