/* What the checks of windows and files gather from a history, and share. */
#pragma once

#include "check/context.h"
#include "check/one-sided/meetings.h"
#include "check/one-sided/moments.h"
#include "check/one-sided/regions.h"
#include "history/one-sided/handovers.h"
#include "history/one-sided/locks.h"
#include "history/order/pairing.h"

/* A rank's part of a window. */
typedef struct {
    ClewChannel key; /* the rank as its source, and the window as its comm */
    ClewCall made;
    gint64 size;
    gint64 unit;
    guint32 traits;
    GArray *attached; /* ClewByteRange that ever were, sorted and merged; or NULL */
} ClewWindowPart;

typedef enum {
    CLEW_ACCESS_READS,
    CLEW_ACCESS_FETCHES, /* atomically, and changes nothing */
    CLEW_ACCESS_ACCUMULATES,
    CLEW_ACCESS_WRITES,
    CLEW_N_ACCESS_MODES,
} ClewAccessMode;

typedef enum { CLEW_UNDER_NO_LOCK, CLEW_UNDER_SHARED_LOCK, CLEW_UNDER_EXCLUSIVE_LOCK } ClewGuard;

/* One access to the bytes of a window or file. */
typedef struct {
    guint32 source; /* its event, or the index of a local access */
    guint32 pid;
    guint32 region;
    ClewCall start;
    ClewCall done;   /* after which its own rank can count on it; CLEW_NONE if there is none */
    ClewEvent begin; /* it happens after this event, if there is one... */
    /* ...and after this: the post or fence of its epoch, or for what others wrote to a file its
     * latest sync.
     */
    ClewEvent ready;
    ClewEvent end; /* it is over before this; CLEW_NONE if there is none */
    /* Where `ready` and `end` only stand for calls, it comes after the first and is over before the
     * second. Else they are CLEW_NONE. */
    ClewCall since;
    ClewCall until;
    guint32 next; /* in whichever list it is in */
    guint8 mode;  /* ClewAccessMode */
    guint8 guard; /* ClewGuard; a file in atomic mode counts as locked */
    guint8 is_local : 1;
    guint8 is_load_or_store : 1;
    guint8 is_wait : 1;           /* for its bytes to change */
    guint8 has_unknown_begin : 1; /* it may follow anything */
    guint8 has_unknown_end : 1;
} ClewAccess;

/* An epoch of a lock, or one in which a window is exposed. */
typedef struct {
    ClewLock lock;
    ClewEvent begin;
    ClewEvent end; /* or CLEW_NONE */
    gboolean is_exposure;
} ClewEpoch;

typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    ClewOpCache ops;
    ClewMoments moments;
    ClewMeetings meetings;
    GHashTable *parts; /* ClewWindowPart */
    ClewRegions *regions;
    GArray *accesses;   /* ClewAccess; each rank's windows, then its files, as they were started */
    GArray *epochs;     /* ClewEpoch */
    GHashTable *faulty; /* the windows with a wrong epoch, whose races only follow from that */
} ClewSurvey;

static inline ClewAccess *clew_access_at(const ClewSurvey *survey, guint32 index) {
    return &g_array_index(survey->accesses, ClewAccess, index);
}

static inline const ClewLocalAccess *clew_local_access_at(const ClewHistory *history,
                                                          guint32 index) {
    return &g_array_index(history->local_accesses, ClewLocalAccess, index);
}

static inline const ClewFunction *clew_step_of(ClewSurvey *survey, ClewEvent row) {
    return clew_cached_op(&survey->ops, clew_history_quark(survey->history, CLEW_FIELD_OP, row));
}

/* objects.c. The second gives NULL where the trace does not say. */
GHashTable *clew_list_window_parts(const ClewHistory *history);
const ClewWindowPart *clew_window_part(const ClewSurvey *survey, ClewQuark window, guint32 pid);

/* The bits of stream-format.h that a row's call asserts. */
guint32 clew_assertions_of(const ClewHistory *history, ClewEvent row);

/* operands.c: checks a remote access against its window and its origin. Returns whether it lies
 * within the window, and then its `footprint`. */
gboolean clew_check_operands(const ClewSurvey *survey, ClewEvent row, const ClewFunction *function,
                             const ClewWindowPart *part, ClewFootprint *footprint);

/* These take the ranks in order, and add their accesses: epochs.c, files.c. */
void clew_survey_windows(ClewSurvey *survey, guint32 pid, guint32 *next_local);
void clew_survey_files(ClewSurvey *survey, GHashTable *identities, guint32 pid);

/* By a file's name in the history: what all opens of it share, as a number. */
GHashTable *clew_identify_files(const ClewHistory *history);
