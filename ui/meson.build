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
  'recorder.c',
  'stacks-window.c',
  'start-page.c',
  'window-actions.c',
  'window.c',
  'workbench.c',
  'document/child.c',
  'document/document-files.c',
  'document/document-models.c',
  'document/document-selection.c',
  'document/document-steps.c',
  'document/document.c',
  'document/journal.c',
  'document/replayer.c',
  'document/worker.c',
  'panes/console.c',
  'panes/finding-list.c',
  'panes/findings-view.c',
  'panes/inspector.c',
  'panes/rank-list.c',
  'panes/replay-view.c',
  'panes/verdict-bar.c',
  'pictures/canvas.c',
  'pictures/diagram-view.c',
  'pictures/matrix-view.c',
  'pictures/plot-view.c',
  'pictures/timeline-view.c',
  'pictures/topology-view.c',
  'spreadsheet/cell.c',
  'spreadsheet/formula-bar.c',
  'spreadsheet/rows.c',
  'spreadsheet/sheet-columns.c',
  'spreadsheet/sheet-rows.c',
  'spreadsheet/sheet-view.c',
  'widgets/code-entry.c',
  'widgets/code.c',
  'widgets/completer.c',
  'widgets/dialogs.c',
  'widgets/focus.c',
  'widgets/log-view.c',
  'widgets/menus.c',
  'widgets/node-menu.c',
  'widgets/pane.c',
  'widgets/picture.c',
  'widgets/progress-bar.c',
  'widgets/toolkit.c',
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
