/* What a model expects of a rank, and where the rank does something else. */
#pragma once

#include "diagnostics/render.h"
#include "infer/rules/patterns.h"

#define CLEW_NO_DIFFERENCE ((ClewDiagnosticKind)-1)

typedef struct {
    ClewEventKey key;     /* any value will do for a field that has none */
    guint32 symbol;       /* in the model */
    ClewEvent reference;  /* in the modelled run, or CLEW_NONE */
    const ClewTerm *term; /* or NULL; its rules hold for what `key` leaves open */
    guint32 group;        /* neighbours of the same group may come in any order; 0 is none */
} ClewExpected;

/* A departure as it is found, before it is put into words. */
typedef struct {
    ClewDiagnosticKind kind; /* one of CLEW_DEPARTURE_* */
    guint32 pid;
    guint32 at;      /* the rank's first position that may be affected, or its end */
    ClewEvent found; /* an event, a pending call or CLEW_NONE */
    gboolean has_expected;
    ClewExpected expected;
    guint32 step;         /* of the walk */
    gboolean is_doubled;  /* it does again what it has just done */
    gboolean is_of_start; /* only the call that starts the event is wrong */
    gboolean is_unsure;   /* the modelled run does not show that this is wrong, only unusual */
    gboolean is_cause;    /* it follows from no other */
    guint32 n_repeats;
    double seconds; /* that it took, and that were usual */
    double usual_seconds;
} ClewLapse;

static inline ClewLapse *clew_lapse_at(const GArray *lapses, guint i) {
    return &g_array_index(lapses, ClewLapse, i);
}
