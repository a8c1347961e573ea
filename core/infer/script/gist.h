/* A model in a sentence or two, for those who do not read its script. */
#pragma once

#include "base/quark.h"

typedef struct ClewModel ClewModel;

typedef struct {
    ClewQuark loop;   /* the name of the iterations of the outer loop with the most events, or 0 */
    guint32 n_rounds; /* of that loop; 0 if there is none */
    gboolean is_main; /* it has half of all events or more */
    char *body; /* of the loop, or else of the run: "a halo exchange, then a barrier"; or NULL */
} ClewGist;

/* `loop` is what the script calls the iterations of the main loop. */
ClewGist clew_gist_of(const ClewModel *model, ClewQuark loop);
