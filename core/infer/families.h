/* A family is the sorts of event that make one communication together, such as the sends and the
 * receives of a halo exchange. It is known by its lowest sort. */
#pragma once

#include "infer/census.h"

typedef struct {
    const ClewCensus *census;
    guint32 of_sort[CLEW_MOST_SORTS];
    /* By family: its ranks go at their own pace, as workers do, and not round by round. */
    gboolean is_free[CLEW_MOST_SORTS];
    /* By sort: it goes to whichever rank was heard from last. */
    gboolean answers[CLEW_MOST_SORTS];
} ClewFamilies;

/* Joins the sorts that share a line, a message or a collective, and requests with their answers. */
void clew_families_init(ClewFamilies *families, const ClewCensus *census);

/* Joins the families of two sorts. Returns whether they were apart. */
gboolean clew_families_join(ClewFamilies *families, guint32 a, guint32 b);
void clew_families_set_free(ClewFamilies *families, guint32 family);

/* The Read before a Write on its rank, if only markers are between them; else CLEW_NONE. */
ClewEvent clew_read_before(const ClewHistory *history, ClewEvent write);

static inline guint32 clew_family_of(const ClewFamilies *families, ClewEvent event) {
    return families->of_sort[clew_channel_of(families->census, event)->sort];
}
