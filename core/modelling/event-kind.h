/* What a pattern can say of an event without its peers, and the shortest words for that. */
#pragma once

#include "history/history.h"

/* A quark of 0, or a tag of CLEW_NIL_CODE, stands for any. But a Read without an op is no part of a
 * multicast. */
typedef struct {
    ClewType type;
    ClewQuark op;
    ClewQuark callpath;
    ClewQuark site;
    gint64 tag;
} ClewEventKind;

ClewEventKind clew_event_kind_of(const ClewHistory *history, ClewEvent event);
gboolean clew_event_kind_covers(const ClewEventKind *kind, const ClewEventKind *other);

/* The kinds of event that a run has. The history has to outlive it. */
typedef struct ClewKindTable ClewKindTable;

ClewKindTable *clew_kind_table_new(const ClewHistory *history);
void clew_kind_table_free(ClewKindTable *table);

/* Such as `W_7[within("halo")]`, with as little guard as tells the kind from the run's others. */
void clew_event_kind_append(GString *out, const ClewKindTable *table, const ClewEventKind *kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewKindTable, clew_kind_table_free)
