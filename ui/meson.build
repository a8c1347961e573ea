ui_dependencies = [core, toolkit]

# Nothing newer than Debian 12 has, and nothing that it has given up.
ui_arguments = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  '-DGTK_SOURCE_VERSION_MIN_REQUIRED=GTK_SOURCE_VERSION_5_6',
  '-DGTK_SOURCE_VERSION_MAX_ALLOWED=GTK_SOURCE_VERSION_5_6',
]

ui_sources = files(
  'application.c',
  'canvas.c',
  'cell.c',
  'code-entry.c',
  'code.c',
  'console.c',
  'diagram-view.c',
  'dialogs.c',
  'document-files.c',
  'document-models.c',
  'document.c',
  'finding-list.c',
  'findings-view.c',
  'focus.c',
  'formula-bar.c',
  'inspector.c',
  'log-view.c',
  'matrix-view.c',
  'node-menu.c',
  'pane.c',
  'picture.c',
  'plot-view.c',
  'progress-bar.c',
  'rank-list.c',
  'recorder.c',
  'replay-view.c',
  'replayer.c',
  'rows.c',
  'sheet-columns.c',
  'sheet-rows.c',
  'sheet-view.c',
  'start-page.c',
  'timeline-view.c',
  'topology-view.c',
  'window.c',
  'workbench.c',
  'worker.c',
)

resources = import('gnome').compile_resources(
  'resources',
  'resources.xml',
  c_name: 'clew',
  extra_args: '--manual-register',
)

ui = declare_dependency(
  link_with: static_library(
    'clew-ui',
    ui_sources,
    resources[1],
    c_args: [ui_arguments, '-DCLEW_VERSION="@0@"'.format(meson.project_version())],
    # Generated, so not held to the project's warnings.
    link_with: static_library('resources', resources, c_args: '-w', dependencies: toolkit),
    dependencies: ui_dependencies,
  ),
  compile_args: ui_arguments,
  include_directories: '.',
  dependencies: ui_dependencies,
)
