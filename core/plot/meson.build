core_sources += files(
  'draw.c',
  'drawing.c',
  'figure.c',
  'legend.c',
  'machine-map.c',
  'machine-panels.c',
  'marks.c',
  'painter.c',
  'palette.c',
  'plot.c',
  'save.c',
  'text-plot.c',
)
