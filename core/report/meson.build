core_sources += files(
  'findings.c',
  'overview.c',
  'page.c',
  'pictures.c',
  'report.c',
  'script.c',
  'sheet.c',
)
core_sources += import('gnome').compile_resources('report-resources', 'resources.xml', c_name: 'clew_report', extra_args: '--internal')
