/* What a history knows of calls that it lacks: those that the tracer dropped from the middle of a
 * run, and those before a slice or a part. Times are nanoseconds on the history's axis. */
#pragma once

#include "history/history.h"

/* A stretch of one rank's run of which only some calls were kept. */
typedef struct {
    guint32 pid;
    ClewCall first; /* the kept calls */
    ClewCall end;
    ClewCall settled; /* those from here on had not come to anything yet */
    gint64 from;
    gint64 to;
    guint64 n_calls; /* that were dropped */
    guint64 n_errors;
    gint64 longest_pause;
    guint64 busy;     /* in the dropped calls */
    gboolean is_seen; /* an earlier part has had all of it */
} ClewAbridgement;

/* How many operations of one call site were dropped on a channel or an object. */
typedef struct {
    guint32 pid;
    ClewCall before; /* they came before what this call started */
    guint32 site;
    ClewQuark comm;
    ClewTurnKind kind;
    gint32 peer;
    gint32 tag;
    guint32 stride; /* if not 0, it is for every so many tags from `tag` on, and may be negative */
    gint64 count;
    guint64 n_unread; /* of those sends, that no receive took */
} ClewDroppedTurns;

typedef struct {
    guint32 pid;
    guint32 site;
    ClewQuark comm;
    guint32 abridgement; /* which of its rank's, from 0 */
    gboolean is_seen;
    guint64 calls;
    guint64 time;
    guint64 bytes;
} ClewDroppedTotals;

/* The collectives that meet each other are those of one lane and one turn. */
typedef struct {
    guint64 lane;
    guint64 turn;
} ClewInstanceTurn;

typedef struct {
    guint64 lane;
    guint64 pid;
    guint64 first;
    guint64 end;
} ClewSkippedTurns;

typedef struct {
    gint64 from;
    gint64 to;
} ClewDarkTime;

/* The first three are by process and in its order. */
typedef struct ClewDropped {
    GArray *abridgements;
    GArray *turns;
    GArray *totals;
    GArray *instance_turns; /* by instance */
    GArray *skipped;        /* sorted */
    GArray *severed;        /* the events whose other end was dropped, ascending */
    GArray *doubtful;       /* the ranks with a receive of which nobody knows what it took */
    GArray *dark;           /* when any rank lacks calls; apart, but for a last one without end */
} ClewDropped;

/* It is made if the history has none. */
ClewDropped *clew_history_edit_dropped(ClewHistory *history);
void clew_dropped_free(ClewDropped *dropped);

#define CLEW_FOREACH_DROPPED(Type, element, history, table)                                        \
    for (typeof(const Type) *(element) =                                                           \
             (history)->dropped ? (gpointer)(history)->dropped->table->data : NULL;                \
         (element) && (element) < (typeof(element))(history)->dropped->table->data +               \
                                      (history)->dropped->table->len;                              \
         (element)++)

/* These give a process's share, which may be empty. */
const ClewAbridgement *clew_history_abridgements_of(const ClewHistory *history, guint32 pid,
                                                    guint *n);
const ClewDroppedTurns *clew_history_dropped_turns_of(const ClewHistory *history, guint32 pid,
                                                      guint *n);
const ClewDroppedTotals *clew_history_dropped_totals_of(const ClewHistory *history, guint32 pid,
                                                        guint *n);

/* Whether any of its calls were dropped; with CLEW_NONE, of any process. */
gboolean clew_history_lacks_calls(const ClewHistory *history, guint32 pid);

/* The one that kept the call, or NULL. Its neighbours in the history may then not be those of the
 * run. */
const ClewAbridgement *clew_history_abridgement_at(const ClewHistory *history, guint32 pid,
                                                   ClewCall call);

/* Whether an earlier part has had all of the call, or the event. */
gboolean clew_history_has_seen_call(const ClewHistory *history, guint32 pid, ClewCall call);
gboolean clew_history_has_seen(const ClewHistory *history, ClewEvent row);

gboolean clew_history_is_severed(const ClewHistory *history, ClewEvent row);

/* Whether the process has had its part in the collective, and that was dropped. */
gboolean clew_history_dropped_member(const ClewHistory *history, guint32 instance, guint32 pid);

/* Whether dropped calls could order two calls that the history leaves unordered. */
gboolean clew_history_is_dark_between(const ClewHistory *history, ClewCall one, ClewCall other);

/* The seconds between two times during which a rank lacks calls. */
double clew_history_dark_seconds(const ClewHistory *history, double from, double to);

/* The same as clew_history_is_dark_between(), for the calls that started two rows. */
static inline gboolean clew_history_may_hide_order(const ClewHistory *history, ClewEvent one,
                                                   ClewEvent other) {
    return history->dropped &&
           clew_history_is_dark_between(history, clew_history_start_call(history, one),
                                        clew_history_start_call(history, other));
}

/* How many of the dropped operations had the tag; with CLEW_NIL_CODE, any. */
gint64 clew_dropped_count(const ClewDroppedTurns *turns, gint64 tag);

/* How many operations like a row were dropped before it: from its call site, with its peer, and
 * with its tag if that is asked for. */
guint64 clew_history_count_dropped_like(const ClewHistory *history, ClewEvent row,
                                        gboolean with_tag);

static inline const ClewCallSite *clew_dropped_site(const ClewHistory *history, guint32 site) {
    return &g_array_index(history->calls.sites, ClewCallSite, site);
}

/* A post, start, complete or wait; or CLEW_EPOCH_NONE for other turns. */
static inline ClewEpochStep clew_dropped_step(const ClewHistory *history,
                                              const ClewDroppedTurns *turns) {
    ClewEpochStep step =
        turns->kind == CLEW_TURN_STEP
            ? clew_function_of_call(clew_dropped_site(history, turns->site)->call)->epoch
            : CLEW_EPOCH_NONE;
    return step >= CLEW_EPOCH_POST && step <= CLEW_EPOCH_WAIT ? step : CLEW_EPOCH_NONE;
}
