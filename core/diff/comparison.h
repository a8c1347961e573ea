/* Holds a bad run against good ones: what it does, and the data that it sends. */
#pragma once

#include "base/containers/id-set.h"
#include "infer/diff.h"

/* Zeroes are the defaults. */
typedef struct {
    ClewDiffOptions structure;
    gboolean data;       /* other data departs even where only one good run vouches for it */
    double tolerance;    /* floating-point data passes within this share of its size */
    gboolean shows_data; /* digests and values may be quoted */
} ClewComparisonOptions;

typedef struct {
    ClewDiff *diff;
    GHashTable *details;         /* by departure of data: a json_object with its further keys */
    ClewIdSet *differing;        /* events of the bad run; NULL if data was not compared */
    guint32 n_compared;          /* events */
    ClewDiagnostic *unconfirmed; /* the first difference, if it is only a note; else NULL */
} ClewComparison;

/* `goods` has at least one ClewHistory. Fails if it is cancelled, or if the traces lack what an
 * option needs. `progress` may be NULL. Any thread may call it. */
ClewComparison *clew_compare_runs(const GPtrArray *goods, const ClewHistory *bad,
                                  ClewComparisonOptions options, const ClewProgress *progress,
                                  GError **error);
void clew_comparison_free(ClewComparison *comparison);

/* The histories at these paths. */
GPtrArray *clew_open_runs(const char *const *paths, guint n_paths, const ClewProgress *progress,
                          GError **error);

/* What `clew diff --json` prints. The text is that of its `diff`. */
json_object *clew_comparison_json(const ClewComparison *comparison, const ClewHistory *bad);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewComparison, clew_comparison_free)
