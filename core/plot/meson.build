core_sources += files(
  'draw.c',
  'drawing.c',
  'figure.c',
  'legend.c',
  'marks.c',
  'painter.c',
  'palette.c',
  'plot.c',
  'save.c',
  'text-plot.c',
)
