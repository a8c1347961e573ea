/* Sorts the ranks of a run by the part that they play. */
#pragma once

#include <glib.h>

typedef struct ClewModel ClewModel;

/* Ranks that behave alike. */
typedef struct {
    char *name; /* "master", "corner" */
    GArray *ranks;
} ClewRankClass;

/* ClewRankClass, which hold every rank once. */
GPtrArray *clew_list_rank_classes(const ClewModel *model);
