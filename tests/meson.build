test_environment = environment({
  'G_DEBUG': 'fatal-warnings',
  # Or each rank would visit every X display in MPI_Init, and die with one that is just closing.
  'HWLOC_COMPONENTS': '-gl',
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(meson.current_source_dir() / 'leaks.supp'),
  # A recording makes a key there.
  'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  'CLEW_SOURCE_ROOT': meson.project_source_root(),
})

# Test programs lie directly in build/tests, from where they find Clew's files as clew does.
support = declare_dependency(
  link_with: static_library('support', 'support/support.c', dependencies: core),
  include_directories: 'support',
  dependencies: core,
)

# Meson would put the libraries themselves on a test's LD_LIBRARY_PATH, in any order. No user has
# them there, and the replay library has the tracer's name.
if has_mpi
  tracers = custom_target('tracers', output: 'tracers.built', command: 'true', capture: true, depends: [tracer, replayer])
endif

# Each folder adds rows: name, suite, sources, and optionally dependencies, depends, is_parallel,
# timeout and env (a dictionary).
test_programs = []
# The same for benchmarks that are built like tests, with name, sources, dependencies and depends.
test_benchmarks = []
subdir('language')
subdir('modelling')
subdir('bundles')
subdir('releases')
subdir('cli')
subdir('library')
subdir('window')
subdir('outline')
subdir('plots')
subdir('formats')
subdir('topology')
if mpich.found()
  subdir('mpi')
  subdir('formats/recorded')
endif
subdir('replay')
subdir('explore')
subdir('review')
subdir('accesses')
subdir('check')
subdir('rules')
subdir('agreement')
subdir('one-sided')
subdir('scale')
subdir('large')
subdir('profile')
subdir('timeline')
subdir('limits')
subdir('infer')
subdir('diff')
subdir('structure')
subdir('stacks')
subdir('install')
subdir('fuzz')
subdir('races')

foreach row : test_programs
  row_environment = test_environment
  foreach key, value : row.get('env', {})
    row_environment.set(key, value)
  endforeach
  test(
    row['name'],
    executable('test-' + row['name'], row['sources'], dependencies: [support, row.get('dependencies', [])]),
    suite: row['suite'],
    protocol: 'tap',
    env: row_environment,
    depends: [clew, row.get('depends', [])],
    is_parallel: row.get('is_parallel', true),
    timeout: row.get('timeout', 300),
  )
endforeach

foreach row : test_benchmarks
  benchmark(
    row['name'],
    executable('bench-' + row['name'], row['sources'], dependencies: [support, row['dependencies']]),
    depends: [clew, row['depends']],
    timeout: 1800,
  )
endforeach
