/* A family is the symbols that make one communication together, such as the sends and the receives
 * of a halo exchange. It is known by one of them. */
#pragma once

#include "infer/model/spelling.h"

typedef struct {
    guint32 family;
    /* These hold for a family. */
    gboolean is_racy;    /* timing decides the order or the peers of some of its events */
    gboolean is_dynamic; /* and so which events it has */
    gboolean polls;      /* it goes round until it finds something in a window */
    gboolean
        is_uncut; /* its rounds are not cut into periods, since the ranks have none in common */
} ClewKinship;

/* By symbol. g_free() it. */
ClewKinship *clew_find_families(const ClewSpelling *spelling);

/* Makes one family of two symbols' families. */
void clew_join_families(ClewKinship *kin, guint32 a, guint32 b);

/* Whether it is a send to the rank that the receive just before it heard from. */
gboolean clew_is_answer(const ClewSpelling *spelling, guint32 pid, guint32 position);

static inline guint32 clew_family_at(const ClewSpelling *spelling, const ClewKinship *kin,
                                     guint32 position) {
    return kin[clew_channel_at(spelling, position)->symbol].family;
}
