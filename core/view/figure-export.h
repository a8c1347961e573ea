/* A plot as a picture that may be shown to others. */
#pragma once

#include "export/export.h"
#include "plot/figure.h"

/* Its labels leave out what other exports do. The name ends in .png, .svg or .pdf. */
gboolean clew_figure_export(const ClewFigure *figure, ClewPrivacy privacy, const char *path,
                            GError **error);
