# Each stage uses only those before it.
core_sources = system_sources + format_sources + files('../tracer/python/layout.c', '../tracer/python/lines.c')
subdir('base')
subdir('history')
subdir('symbols')
subdir('formats')
subdir('topology')
subdir('diagnostics')
subdir('check')
subdir('profile')
subdir('stacks')
subdir('lang')
subdir('tree')
subdir('instrumentation')
subdir('sheet')
subdir('match')
subdir('plot')
subdir('session')
subdir('infer')
subdir('diff')
subdir('replay')
subdir('view')
subdir('modelling')
subdir('overview')
subdir('source')
subdir('review')
subdir('explore')
subdir('timeline')
subdir('export')
subdir('report')
subdir('api')

core_dependencies = [
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('json-c', include_type: 'system'),
  dependency('pangocairo', include_type: 'system'),
  dependency('libarchive', include_type: 'system'),
  dependency('libdw', include_type: 'system'),
  dependency('libxxhash', version: '>= 0.8', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
  dependency('otf2', version: '>= 3.0', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  cc.find_library('m'),
]

# The tracer's folder is here for its format/ and CPython's layout alone.
core_includes = [include_directories('.', '../tracer'), system_includes]

# Clew's own programs and tests link the inside statically.
core = declare_dependency(
  link_with: static_library(
    'clew-core',
    core_sources,
    include_directories: core_includes,
    dependencies: core_dependencies,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: core_includes,
  dependencies: core_dependencies,
)

libclew_library = shared_library(
  'clew',
  api_sources,
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
  # GLib keeps pointers to the library's strings, so it is never unloaded.
  link_args: ['-Wl,--version-script=' + api_symbols_path, '-Wl,-z,nodelete'],
  link_depends: api_symbols,
  version: '0.0.0',
  install: true,
)
libclew = declare_dependency(link_with: libclew_library, include_directories: api_includes)

# By name, so that users need none of the development files that Clew is built with.
import('pkgconfig').generate(
  name: 'libclew',
  description: 'Matches patterns against traces of MPI programs',
  libraries: ['-L${libdir}', '-lclew'],
)
