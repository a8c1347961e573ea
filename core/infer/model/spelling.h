/* A run as a string for each rank. A symbol is a place in the program at which events are made, and
 * a channel is a symbol with one peer. Tags and sizes are no part of either. */
#pragma once

#include "base/progress.h"
#include "infer/model/event-key.h"

/* What tells the places of a program apart, from the best to the least that a trace can offer. */
typedef enum {
    CLEW_GRAIN_STACKS,
    CLEW_GRAIN_ROUTINES, /* call paths without the callers' lines */
    CLEW_GRAIN_SITES,
    CLEW_GRAIN_OPS,
    CLEW_N_GRAINS,
} ClewGrain;

/* A message to each of a cell's neighbours may have a tag of its own. More than that are data. */
enum { CLEW_MOST_TAGS = 26 };

/* Without stacks, tags may be all that tells apart the uses of a line. */
typedef enum { CLEW_TAGS_AS_NEEDED, CLEW_TAGS_IN_SYMBOLS, CLEW_TAGS_APART } ClewTagUse;

typedef struct {
    ClewEventKey key; /* of its example, with a label only if that is part of the symbol */
    ClewEvent example;
    ClewStack path;     /* in `paths` */
    ClewQuark start;    /* the site of the call that starts it, if another completes it */
    gboolean is_chosen; /* timing decides when it completes among others */
    gboolean is_racy;   /* and also which messages it gets, or what the rank does before it */
} ClewCallSymbol;

typedef struct {
    guint32 symbol;
    guint32 peer; /* CLEW_NONE unless it is a message whose peer the program named */
} ClewPeerSymbol;

/* A position is an index into all the ranks' strings. Each ends in its rank's pending calls, and
 * requests that completed in any order stand as they were started. */
typedef struct {
    const ClewHistory *history;
    ClewGrain grain;
    ClewTagUse tag_use;
    ClewStacks *paths;
    GArray *symbols;
    GArray *channels;
    guint32 *first;     /* by rank, and the end */
    ClewEvent *rows;    /* by position */
    guint32 *tokens;    /* by position: its channel */
    guint32 *positions; /* by row; CLEW_NONE for a call that could be no event, and after a gap */
} ClewSpelling;

ClewGrain clew_finest_grain(const ClewHistory *history);

/* Fails only if it is cancelled. */
ClewSpelling *clew_spelling_new(const ClewHistory *history, ClewGrain grain, ClewTagUse tag_use,
                                const ClewProgress *progress, GError **error);
void clew_spelling_free(ClewSpelling *spelling);

static inline const ClewCallSymbol *clew_symbol(const ClewSpelling *spelling, guint32 symbol) {
    return &g_array_index(spelling->symbols, ClewCallSymbol, symbol);
}

static inline const ClewPeerSymbol *clew_channel_at(const ClewSpelling *spelling,
                                                    guint32 position) {
    return &g_array_index(spelling->channels, ClewPeerSymbol, spelling->tokens[position]);
}

static inline const ClewCallSymbol *clew_symbol_at(const ClewSpelling *spelling, guint32 position) {
    return clew_symbol(spelling, clew_channel_at(spelling, position)->symbol);
}

static inline ClewEventKey clew_key_at(const ClewSpelling *spelling, guint32 position) {
    return clew_event_key_of(spelling->history, spelling->rows[position]);
}

/* Cuts path `a` to the innermost routine that it shares with `b`. */
ClewStack clew_common_routine(const ClewSpelling *spelling, ClewStack a, ClewStack b);

/* Whether `a` comes before `b` in the source, is at its line, or comes after it: -1, 0 or 1. */
int clew_compare_paths(const ClewSpelling *spelling, ClewStack a, ClewStack b);

/* The position of the message's other end or of the collective's next member, or CLEW_NONE. */
guint32 clew_partner_at(const ClewSpelling *spelling, guint32 position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSpelling, clew_spelling_free)
