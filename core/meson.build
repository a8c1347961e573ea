# Each stage uses only those before it.
core_sources = []
subdir('base')
subdir('history')
subdir('formats')
subdir('topology')
subdir('check')
subdir('lang')
subdir('tree')
subdir('structure')
subdir('sheet')
subdir('match')
subdir('plot')
subdir('session')
subdir('infer')
subdir('replay')
subdir('view')
subdir('export')

core_dependencies = [
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('json-c', include_type: 'system'),
  dependency('pangocairo', include_type: 'system'),
  dependency('libdw', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
  dependency('otf2', version: '>= 3.0', include_type: 'system'),
  cc.find_library('m'),
]

# The tracer's folder is here for stream-format.h alone.
core_includes = include_directories('.', '../tracer')

core = declare_dependency(
  link_with: static_library(
    'clew',
    core_sources,
    include_directories: core_includes,
    dependencies: core_dependencies,
  ),
  include_directories: core_includes,
  dependencies: core_dependencies,
)
