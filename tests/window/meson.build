if has_gui
  driver = declare_dependency(
    link_with: static_library('driver', 'driver.c', dependencies: [support, ui]),
    include_directories: '.',
    dependencies: ui,
  )
  test_programs += [
    {'name': 'window-sheet', 'suite': 'window', 'sources': files('sheet.c'), 'dependencies': driver},
  ]
endif
