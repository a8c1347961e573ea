core_sources += files(
  'draw.c',
  'figure.c',
  'legend.c',
  'marks.c',
  'palette.c',
  'plot.c',
  'save.c',
  'text-plot.c',
)
