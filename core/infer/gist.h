/* A model in a sentence or two, for those who do not read its script. */
#pragma once

#include "base/quark.h"

typedef struct ClewScript ClewScript;

typedef struct {
    ClewQuark loop;   /* the name of the iterations of the outer loop with the most events, or 0 */
    guint32 n_rounds; /* of that loop; 0 if there is none */
    gboolean is_main; /* it has half of all events or more */
    char *body; /* of the loop, or else of the run: "a halo exchange, then a barrier"; or NULL */
} ClewGist;

ClewGist clew_gist_of(const ClewScript *script);
