test_programs += [{'name': 'views', 'suite': 'core', 'sources': files('views.c')}]
test_programs += [{'name': 'forms', 'suite': 'core', 'sources': files('forms.c')}]

if has_gui
  driver = declare_dependency(
    link_with: static_library('driver', 'driver.c', dependencies: [support, ui]),
    include_directories: '.',
    dependencies: ui,
  )
  test_programs += [
    {'name': 'window-sheet', 'suite': 'window', 'sources': files('sheet.c'), 'dependencies': driver},
    {'name': 'window-pivot', 'suite': 'window', 'sources': files('pivot.c'), 'dependencies': driver},
    {'name': 'window-plots', 'suite': 'window', 'sources': files('plots.c'), 'dependencies': driver},
    {'name': 'window-controls', 'suite': 'window', 'sources': files('controls.c'), 'dependencies': driver},
    {'name': 'window-console', 'suite': 'window', 'sources': files('console.c'), 'dependencies': driver},
    {'name': 'window-files', 'suite': 'window', 'sources': files('files.c'), 'dependencies': driver},
    {'name': 'window-findings', 'suite': 'window', 'sources': files('findings.c'), 'dependencies': driver},
    {'name': 'window-profile', 'suite': 'window', 'sources': files('profile.c'), 'dependencies': driver},
    {'name': 'window-stacks', 'suite': 'window', 'sources': files('stacks.c'), 'dependencies': driver},
    {'name': 'window-topology', 'suite': 'window', 'sources': files('topology.c'), 'dependencies': driver},
  ]
  if mpich.found()
    wrapped = executable(
      'mpich-wrapped',
      files('programs/wrapped/main.c', 'programs/wrapped/halo/util.c', 'programs/wrapped/net/util.c'),
      c_args: '-g',
      dependencies: mpich,
      override_options: 'optimization=0',
    )
    test_programs += [
      {
        'name': 'window-bundles',
        'suite': 'window',
        'sources': files('bundles.c'),
        'dependencies': driver,
        'depends': [tracers, examples, probe],
        'is_parallel': false,
      },
      {
        'name': 'window-source',
        'suite': 'window',
        'sources': files('source.c'),
        'dependencies': driver,
        'depends': [tracers, wrapped],
        'is_parallel': false,
      },
      {
        'name': 'window-overview',
        'suite': 'window',
        'sources': files('overview.c'),
        'dependencies': driver,
        'depends': [
          tracers,
          executable('mpich-latecomer', 'latecomer.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0'),
        ],
        'is_parallel': false,
      },
      {
        'name': 'window-modelling',
        'suite': 'window',
        'sources': files('modelling.c'),
        'dependencies': driver,
        'depends': [
          tracers,
          executable('mpich-stepper', 'stepper.c', c_args: '-g', dependencies: mpich, override_options: 'optimization=0'),
        ],
        'is_parallel': false,
      },
      {
        'name': 'window-replay',
        'suite': 'window',
        'sources': files('replay.c'),
        'dependencies': driver,
        'depends': [tracers, examples],
        'is_parallel': false,
      },
    ]
  endif
endif
