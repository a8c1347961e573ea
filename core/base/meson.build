core_sources += files(
  'containers/arena.c',
  'containers/bits.c',
  'containers/column-buffer.c',
  'containers/column.c',
  'containers/flat-map.c',
  'containers/id-set.c',
  'containers/ids.c',
  'containers/skip-set.c',
  'diagnostic.c',
  'error.c',
  'exchange.c',
  'io/draft.c',
  'io/encoding.c',
  'io/files.c',
  'io/paths.c',
  'io/scratch.c',
  'io/user-key.c',
  'memory.c',
  'parallel.c',
  'progress.c',
  'quark.c',
  'quoting.c',
  'rank-groups.c',
  'stacks.c',
  'suggestion.c',
  'text.c',
  'units.c',
  'value.c',
)

# The version, where an install has its parts, and for which MPI. paths.c knows a build folder by this file.
layout = configuration_data()
foreach name : ['prefix', 'bindir', 'libdir', 'includedir', 'datadir']
  layout.set_quoted('CLEW_' + name.to_upper(), get_option(name))
endforeach
layout.set_quoted('CLEW_VERSION', meson.project_version())
layout.set_quoted('CLEW_FIRST_MPI', first_mpi_name)
configure_file(output: 'layout.h', configuration: layout)
