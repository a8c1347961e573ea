core_sources += files(
  'arena.c',
  'bits.c',
  'column.c',
  'error.c',
  'id-set.c',
  'memory.c',
  'parallel.c',
  'paths.c',
  'progress.c',
  'skip-set.c',
  'text.c',
  'value.c',
)

# Where paths.c looks in an install. It knows a build folder by this file.
layout = configuration_data()
foreach name : ['prefix', 'bindir', 'libdir', 'includedir', 'datadir']
  layout.set_quoted('CLEW_' + name.to_upper(), get_option(name))
endforeach
configure_file(output: 'layout.h', configuration: layout)
