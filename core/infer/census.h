/* Sorts the events of a run. A sort is what one line of the program does with one tag, and a
 * channel is a sort on one rank with one peer. */
#pragma once

#include "base/flat-map.h"
#include "base/progress.h"
#include "infer/deed.h"
#include "infer/majority.h"

/* How finely events are told apart. A coarser model is shorter. */
typedef enum {
    CLEW_GRAIN_FULL,
    CLEW_GRAIN_MESSAGE_SITES, /* only sends and receives keep their sites */
    CLEW_GRAIN_OPS,           /* no sites, tags or marker names */
    CLEW_GRAIN_TYPES,
    CLEW_N_GRAINS,
} ClewGrain;

/* The second is the size of a bit array of sorts. */
enum { CLEW_MOST_SORTS = 512, CLEW_SORT_WORDS = CLEW_MOST_SORTS / 64 };

typedef struct {
    ClewDeed deed; /* what its events share; the label is nil if it varies */
    guint32 base;  /* equal for the sorts that differ only in their label */
    guint32 count;
    ClewEvent example;
    gboolean is_racy;
    gboolean sources_vary; /* a wildcard receive that hears from several ranks */
} ClewSort;

typedef struct {
    guint32 sort;
    guint32 pid;
    guint32 peer; /* CLEW_NONE unless it is a message with a fixed peer */
    guint32 count;
    ClewMajority size;
} ClewSortChannel;

typedef struct {
    const ClewHistory *history;
    ClewGrain grain;
    GArray *sorts;
    GArray *channels;    /* rank by rank */
    guint32 *channel_of; /* by event */
} ClewCensus;

/* Returns NULL, without an error, if there are more than CLEW_MOST_SORTS at that grain. */
ClewCensus *clew_census_new(const ClewHistory *history, ClewGrain grain,
                            const ClewProgress *progress, GError **error);
void clew_census_free(ClewCensus *census);

static inline const ClewSort *clew_census_sort(const ClewCensus *census, guint32 sort) {
    return &g_array_index(census->sorts, ClewSort, sort);
}

static inline const ClewSortChannel *clew_channel_of(const ClewCensus *census, ClewEvent event) {
    return &g_array_index(census->channels, ClewSortChannel, census->channel_of[event]);
}

static inline const ClewSort *clew_sort_of(const ClewCensus *census, ClewEvent event) {
    return clew_census_sort(census, clew_channel_of(census, event)->sort);
}
