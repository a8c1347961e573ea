test_programs += {'name': 'timeline', 'suite': 'core', 'sources': files('timeline.c'), 'dependencies': workloads}

if has_gui
  test_programs += {'name': 'window-timeline', 'suite': 'window', 'sources': files('window.c'), 'dependencies': driver}
  benchmark(
    'window',
    executable('bench-window', '../bench/window.c', dependencies: [support, driver, workloads]),
    timeout: 900,
  )
endif
