core_sources += files(
  'arena.c',
  'bits.c',
  'column-buffer.c',
  'column.c',
  'diagnostic.c',
  'error.c',
  'exchange.c',
  'flat-map.c',
  'id-set.c',
  'ids.c',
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
  'skip-set.c',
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
