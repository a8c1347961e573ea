clew = executable(
  'clew',
  'check.c',
  'clew.c',
  'command.c',
  'config.c',
  'diagnosis.c',
  'diff.c',
  'export.c',
  'gather.c',
  'infer.c',
  'info.c',
  'launch.c',
  'line-reader.c',
  'open.c',
  'preload.c',
  'progress-line.c',
  'prompt.c',
  'query.c',
  'record.c',
  'replay-gdb.c',
  'replay-output.c',
  'replay-run.c',
  'replay.c',
  'topology.c',
  c_args: '-DCLEW_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [core, dependency('libedit', include_type: 'system')],
  install: true,
)

if has_gui
  clew_gui = executable('clew-gui', 'clew-gui.c', dependencies: ui, install: true)
endif

compiler_wrappers = []
if has_mpi
  subdir('wrappers')
  foreach name, language : {'cc': 'CLEW_C', 'cxx': 'CLEW_CXX', 'fc': 'CLEW_FORTRAN'}
    compiler_wrappers += executable(
      'clew-' + name,
      wrapper_main,
      c_args: '-DCLEW_WRAPPED_LANGUAGE=' + language,
      link_with: wrapper_library,
      dependencies: core,
      install: true,
    )
  endforeach
endif
