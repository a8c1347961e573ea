test_programs += {'name': 'stacks-symbols', 'suite': 'core', 'sources': files('symbols.c')}
test_programs += {'name': 'stacks-merging', 'suite': 'core', 'sources': files('merging.c')}

if mpich.found()
  stuck = executable(
    'mpich-stuck',
    'programs/stuck.c',
    c_args: '-g',
    dependencies: [mpich, dependency('threads')],
    override_options: 'optimization=0',
  )
  test_programs += {
    'name': 'stacks-command',
    'suite': 'mpi',
    'sources': files('command.c'),
    'dependencies': [recording, declare_dependency(include_directories: '../mpi')],
    'depends': [tracers, stuck],
    'is_parallel': false,
  }
endif
