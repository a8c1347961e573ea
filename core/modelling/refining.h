/* One refinement in the making; private to this folder. */
#pragma once

#include "modelling/refine.h"
#include "modelling/script-edit.h"

typedef struct {
    const ClewState *state;
    const ClewTranscript *transcript;
    const ClewMatch *match;
    const ClewTree *tree;
    guint32 node;
    ClewEvent event;
    GArray *parts;
    ClewScriptEdit *edit; /* NULL while offers are listed */
} ClewRefining;

static inline const ClewPart *clew_part_at(const ClewRefining *refining, guint i) {
    return &g_array_index(refining->parts, ClewPart, i);
}

/* These two give NULL also for what is not in the script. */
const ClewStatement *clew_refining_definition(const ClewRefining *refining, guint32 node);
const ClewPart *clew_refining_origin(const ClewRefining *refining, guint32 node);

/* Takes over the label. */
void clew_offer(GArray *offers, ClewRefinementKind kind, guint number, char *label);

void clew_offer_splits(const ClewRefining *refining, GArray *offers);
void clew_split_before(const ClewRefining *refining, guint part);
void clew_split_into_rounds(const ClewRefining *refining);

void clew_offer_orders(const ClewRefining *refining, GArray *offers);
void clew_assert_order(const ClewRefining *refining, ClewBracket bracket);

gboolean clew_ignore_events(const ClewRefining *refining, GError **error);
