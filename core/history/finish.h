/* The passes of clew_builder_finish(), private to this folder. */
#pragma once

#include "history/builder.h"

typedef struct {
    guint32 row;
    guint32 source; /* a process */
} ClewNeighbour;

void clew_history_add_gap(ClewHistory *history, const char *reason, guint64 count);

/* Turns the group numbers in `link` into instances and slots. */
void clew_history_make_instances(ClewHistory *history, guint32 n_groups, const GArray *neighbours);

/* Fills `logical`. */
gboolean clew_history_assign_logical_times(ClewHistory *history, ClewCyclePolicy cycles,
                                           GError **error);
