/* Reads what one stream says about instrumented routines: its contexts, their tallies, and the
 * entries and exits. call-trees.h makes trees of them. */
#pragma once

#include "format/settings-format.h"
#include "formats/bundle/reader.h"

typedef struct {
    ClewContextKind kind;
    guint32 parent; /* 0 for a thread */
    guint32 root;   /* its thread's context */
    guint32 thread;
    ClewRoutineName routine; /* a phase has just its name here */
    ClewQuark enclosing;     /* the routine itself, or the one round a construct if that is known */
    ClewQuark path;          /* 0 unless callers are kept apart */
    guint32 depth;
    /* Of a thread, if it has entries. */
    GArray *entries;
    guint32 innermost; /* the open entry, or CLEW_NONE */
    guint32 n_open;
} ClewStreamContext;

typedef struct {
    guint32 context;
    guint32 parent; /* an earlier entry of its thread, or CLEW_NONE */
    gint64 start;
    gint64 end;     /* negative until it returns */
    gint64 within;  /* spent in the entries that it holds */
    guint64 memory; /* these as in ClewTally */
    guint64 headroom;
} ClewRoutineEntry;

struct ClewRoutines {
    guint32 modules;
    GArray *contexts; /* ClewStreamContext, by number; the first stands for none */
    GArray *tallies;  /* ClewTally in this machine's byte order, by number - 1 */
};

ClewRoutines *clew_routines_new(void);
void clew_routines_free(ClewRoutines *routines);

static inline ClewStreamContext *clew_routines_context(const ClewRoutines *routines, guint32 i) {
    return &g_array_index(routines->contexts, ClewStreamContext, i);
}

void clew_stream_read_routine_record(ClewRankReader *reader, ClewRecord type, ClewBytes *body);

/* Resolves the routine of a context record, for the manifest. */
void clew_resolve_context(ClewSites *sites, ClewBytes *body);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewRoutines, clew_routines_free)
