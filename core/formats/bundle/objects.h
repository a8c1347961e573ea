/* Finds out which communicators, windows and files in different streams are the same. */
#pragma once

#include "formats/rank-budget.h"
#include "formats/stream/stream.h"

typedef struct {
    guint64 identity; /* the same on all its ranks, whichever ranks are read */
    ClewQuark name;   /* 0 for a null one */
} ClewSharedObject;

typedef struct ClewObjects ClewObjects;

ClewObjects *clew_objects_new(ClewBuilder *builder, ClewRankBudget *budget);
void clew_objects_free(ClewObjects *objects);

/* A ClewSharedObject for each of the stream's, or NULL past the budget. */
GArray *clew_objects_share(ClewObjects *objects, const ClewStream *stream);
