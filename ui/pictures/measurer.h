/* A dialog that runs `clew topology measure` under a launcher that the user has seen.
 * Signals: measured (path). */
#pragma once

#include <adwaita.h>

#define CLEW_TYPE_MEASURER (clew_measurer_get_type())

G_DECLARE_FINAL_TYPE(ClewMeasurer, clew_measurer, CLEW, MEASURER, AdwWindow)

/* `n_ranks` is that of the open run, or 0. */
ClewMeasurer *clew_measurer_present(GtkWidget *parent, guint n_ranks);
