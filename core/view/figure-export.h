/* A plot as a picture that may be shown to others. */
#pragma once

#include "export/export.h"
#include "plot/drawing.h"
#include "plot/figure.h"

/* Its labels leave out what other exports do. The marks in `alarms`, which may be NULL, are ringed.
 */
typedef struct {
    const ClewFigure *figure;
    const GArray *alarms;
    ClewPrivacy privacy;
} ClewSharedFigure;

/* A ClewDrawFunc for one. */
void clew_shared_figure_draw(gconstpointer shared, ClewDrawing *drawing);

/* The name ends in .png, .svg or .pdf. */
gboolean clew_figure_export(const ClewFigure *figure, const GArray *alarms, ClewPrivacy privacy,
                            const char *path, GError **error);
