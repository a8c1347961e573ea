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

  layered = []
  foreach name, program : {'walk': ['walk', '2'], 'walk-unoptimised': ['walk', '0'], 'layers': ['layers', '2']}
    layered += executable(
      'mpich-' + name,
      'programs' / program[0] + '.c',
      c_args: '-g',
      dependencies: [mpich, dependency('threads')],
      override_options: 'optimization=' + program[1],
    )
  endforeach
  test_programs += {
    'name': 'stacks-calls',
    'suite': 'mpi',
    'sources': files('calls.c'),
    'dependencies': recording,
    'depends': [tracers, layered],
    'is_parallel': false,
  }
endif

test_programs += {'name': 'source', 'suite': 'core', 'sources': files('source.c')}
