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
  'prompt.c',
  'query.c',
  'record.c',
  'replay.c',
  'topology.c',
  c_args: '-DCLEW_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [core, dependency('libedit', include_type: 'system')],
)

if has_gui
  clew_gui = executable('clew-gui', 'clew-gui.c', dependencies: ui)
endif
