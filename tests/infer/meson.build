simulator = declare_dependency(
  link_with: static_library('simulator', 'checks.c', 'kernels.c', 'simulator.c', dependencies: support),
)
foreach name : ['changes', 'diffs', 'endings', 'faults', 'scripts']
  test_programs += {'name': 'infer-' + name, 'suite': 'core', 'sources': files(name + '.c'), 'dependencies': simulator}
endforeach

benchmark('infer', executable('bench-infer', 'bench.c', dependencies: core), timeout: 600)

if mpich.found()
  patterns = executable(
    'mpich-patterns',
    'programs/patterns.c',
    c_args: ['-g', cc.get_supported_arguments('-Wno-stringop-overflow')],
    include_directories: '../../tracer',
    dependencies: mpich,
    override_options: 'optimization=0',
  )
  planter = shared_module(
    'planter',
    'programs/planter.c',
    dependencies: [mpich, dependency('dl')],
    override_options: ['debug=false', 'optimization=0'],
  )
  test_programs += {
    'name': 'infer-recorded',
    'suite': 'mpi',
    'sources': files('recorded.c'),
    'dependencies': [recording, simulator],
    'depends': [tracers, examples, patterns, planter],
    'is_parallel': false,
  }
endif
