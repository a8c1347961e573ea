/* The state that the parts of the OTF2 reader share. One rank at a time, regions become calls and
 * the other records become rows, in columns of the rank's own. Each worker has a reader, and only
 * the last step, which adds the rank to the history, uses what they all share. */
#pragma once

#include "base/containers/column-buffer.h"
#include "formats/otf2/definitions.h"
#include "formats/otf2/files.h"
#include "formats/otf2/stacks.h"
#include "formats/table/links.h"
#include "history/order/pairing.h"

typedef enum {
    CLEW_ACTION_SEND,
    CLEW_ACTION_RECEIVE,
    CLEW_ACTION_COLLECTIVE,
    CLEW_ACTION_ACCESS, /* to a window or file */
    CLEW_ACTION_STEP,   /* of an epoch */
    CLEW_ACTION_BARE,   /* a row that only a region tells of */
    CLEW_ACTION_POST,   /* of a receive */
    CLEW_ACTION_START,  /* of a collective */
    CLEW_ACTION_CANCEL,
    CLEW_ACTION_SENT,
} ClewActionKind;

/* What a record says. A rank with several threads keeps these until they can be merged by time. */
typedef struct {
    guint8 kind;
    guint8 type; /* of its row */
    guint8 has_request;
    guint8 part; /* that its row goes to */
    guint32 thread;
    gint64 stamp; /* of the record */
    gint64 time;  /* of the call around it */
    ClewCall call;
    ClewQuark name, site, op;
    ClewStack stack;    /* that another tool's regions make */
    ClewOtf2Comm *comm; /* NULL if it is not defined */
    guint32 peer;       /* a world rank or CLEW_NONE */
    guint32 tag;
    guint64 bytes;
    guint64 request;
    const OTF2_AttributeList *attributes; /* Clew's own, or NULL */
} ClewAction;

/* A history has its rows in this order. */
typedef enum { CLEW_PART_EVENTS, CLEW_PART_PENDING, CLEW_PART_OTHERS, CLEW_N_PARTS } ClewPart;

typedef struct {
    ClewColumn *columns;
    guint32 count;
    ClewColumnBuffer *buffers; /* for all columns but those of user fields; NULL if it is staged */
} ClewOtf2Rows;

/* A part's columns. Those of its fields follow. The turns and calls lie with the events. */
enum {
    /* By row */
    CLEW_RANK_FLAGS,
    CLEW_RANK_SEND, /* these two as in common.h */
    CLEW_RANK_INSTANCE,
    CLEW_RANK_ID,
    CLEW_RANK_NEIGHBOURS,
    /* By turn, the order in which operations were started: a row or a ClewTurn, and its comm's key
     */
    CLEW_RANK_TURN,
    CLEW_RANK_TURN_COMM,
    CLEW_RANK_DETAILS,
    CLEW_RANK_CALLS = CLEW_RANK_DETAILS + CLEW_OTF2_N_CALL_DETAILS,
    CLEW_RANK_FIELDS = CLEW_RANK_CALLS + CLEW_N_CALL_COLUMNS,
    CLEW_RANK_USER_FIELDS = CLEW_RANK_FIELDS + CLEW_N_FIELDS,
};

/* Beside a history's flags. */
enum { CLEW_RANK_DROPPED = 1 << 8, CLEW_RANK_HAS_DURATION = 1 << 9 };

typedef enum {
    CLEW_TURN_VOID = -1,
    CLEW_TURN_STANDS_BY = -2, /* in the root's group of an inter-communicator */
    CLEW_TURN_OPEN_RECEIVE = -3,
    CLEW_TURN_OPEN_COLLECTIVE = -4,
} ClewTurn;

typedef struct {
    guint64 id;
    guint8 is_open;
    guint8 kind; /* of the action that started it */
    guint32 row; /* that the rank had come to */
    guint32 turn;
    ClewCall call;
} ClewOtf2Request;

enum { CLEW_OTF2_N_RECENT = 64 };

/* A remote access, for a flush that completes it. */
typedef struct {
    guint64 id;
    guint32 peer; /* plus 1 */
} ClewOtf2Transfer;

typedef struct {
    guint32 pid;
    gboolean has_threads;
    gboolean is_doubtful; /* its records are incomplete */
    gboolean is_damaged;  /* and a file is the cause */
    gboolean has_dropped_rows;
    gboolean has_unsorted_calls;
    guint32 n_turns, n_calls;
    gint64 latest_entry;
    guint32 n_named_calls;                          /* that attributes take to be there */
    ClewOtf2Request requests[CLEW_OTF2_N_RECENT];   /* by the id's low bits */
    ClewOtf2Transfer transfers[CLEW_OTF2_N_RECENT]; /* the same */
    ClewOtf2Comm *flushed;   /* the window of what the open flush has completed, or NULL */
    guint32 flushed_peer;    /* its target, plus 1 */
    gboolean requests_locks; /* its tool has records for that */
    ClewValue lasting_fields[CLEW_N_TYPES][CLEW_N_FIELDS]; /* in Clew's own archives */
    ClewValue of_call[CLEW_OTF2_N_ROLES];                  /* the same, by role */
} ClewOtf2Rank;

typedef struct {
    ClewBuilder *builder;
    ClewFacts *facts;
    ClewPairing *pairing;
    ClewTableLinks *links;
    guint n_columns;
    ClewOtf2Rows
        staged[CLEW_N_PARTS]; /* rows that are no events wait here until all events are in */
    GArray *first_rows;       /* of each rank so far */
    guint64 *lacks_sends;     /* a bit for each rank whose records are known to be incomplete */
    guint64 *lacks_receives;  /* the same */
    guint64 *damaged;         /* the same, for ranks with a damaged file; NULL if there are none */
    GHashTable *used_comms;   /* their names */
    GHashTable *groups;       /* by a stated instance: its group, plus 1 */
    GArray *last_members;     /* by group: the rank that last joined it */
    GHashTable *outsiders;    /* by the id of a communicator with a self side: ranks */
    ClewOtf2Contents local_definitions; /* the most that a location has */
} ClewOtf2Shared;

typedef struct {
    ClewOtf2Shared *shared;
    ClewBuilder *notes; /* for the stacks, gaps and command that records tell of */
    ClewOtf2Definitions *definitions;
    ClewOtf2Stacks *stacks; /* in the table of the notes */
    ClewOtf2Dialect dialect;
    guint32 n_processes;
    ClewQuark ops[G_MAXUINT8 + 1];             /* by OTF2_CollectiveOp, once they have come up */
    guint32 recent_stacks[CLEW_OTF2_N_RECENT]; /* by a hash */
    GArray *shared_stacks;                     /* by the notes' stack: the history's, plus 1 */
    GError *error;

    ClewOtf2Rank rank;
    ClewOtf2Rows parts[CLEW_N_PARTS];
    GHashTable *older_requests; /* ClewOtf2Request: those that lost their place among the rank's */
    GArray *hung_calls;         /* in which a thread ends */
    GArray *actions;
    guint32 thread;
    GArray *frames; /* room for the thread's open regions */
    guint depth;
} ClewOtf2Reader;

#define CLEW_OTF2_RECORD                                                                           \
    OTF2_LocationRef location G_GNUC_UNUSED, OTF2_TimeStamp time G_GNUC_UNUSED,                    \
        uint64_t position G_GNUC_UNUSED, void *reader G_GNUC_UNUSED,                               \
        OTF2_AttributeList *attributes G_GNUC_UNUSED

/* records.c */
OTF2_EvtReaderCallbacks *clew_otf2_new_callbacks(void);
GArray *clew_otf2_new_frames(void);

/* A call that is still open is pending, unless the thread's records were cut off by damage. */
void clew_otf2_end_thread(ClewOtf2Reader *reader, gboolean is_whole);

/* The MPI function whose region is open, or NULL. */
const ClewFunction *clew_otf2_open_function(const ClewOtf2Reader *reader);

/* An action within that call. The second passes it on, once or several times. */
ClewAction clew_otf2_begin_action(ClewOtf2Reader *reader, ClewActionKind kind, OTF2_TimeStamp time,
                                  const OTF2_AttributeList *attributes);
void clew_otf2_submit(ClewOtf2Reader *reader, const ClewAction *action);

/* Returns the role of an attribute. */
int clew_otf2_read_attribute(const ClewOtf2Reader *reader, const OTF2_AttributeList *attributes,
                             guint32 index, ClewValue *value);

/* accesses.c: the second is for the end of another tool's call on a window. */
void clew_otf2_add_access_callbacks(OTF2_EvtReaderCallbacks *callbacks);
void clew_otf2_leave_window_call(ClewOtf2Reader *reader, OTF2_TimeStamp time);

/* rows.c */
void clew_otf2_act(ClewOtf2Reader *reader, const ClewAction *action);

/* rank.c: the first two work on the reader alone; the third leaves it ready for another rank. */
void clew_otf2_begin_rank(const ClewOtf2Reader *reader);
void clew_otf2_end_rank(ClewOtf2Reader *reader);
gboolean clew_otf2_add_rank(ClewOtf2Reader *reader, GError **error);

gboolean clew_otf2_add_staged(ClewOtf2Shared *shared, GError **error);
void clew_otf2_clear_parts(ClewOtf2Rows *parts, guint n_columns);

/* links.c: for the rank whose rows begin at `first`, and once all ranks are there. */
void clew_otf2_link_rank(ClewOtf2Reader *reader, guint32 first);
void clew_otf2_link_stated(const ClewOtf2Shared *shared);

/* gaps.c: counts the calls without records, and marks the pairings that gaps put in doubt. */
void clew_otf2_note_gaps(const ClewOtf2Shared *shared, const GPtrArray *definitions);
void clew_otf2_note_unmodelled(ClewBuilder *builder, const char *ordering, guint64 count);

static inline void clew_otf2_doubt_rank(ClewOtf2Reader *reader, const char *reason) {
    clew_builder_add_gap(reader->notes, reason, 1);
    reader->rank.is_doubtful = TRUE;
}

/* What these two set can be read only after clew_otf2_end_rank(). */
G_ALWAYS_INLINE static inline void clew_otf2_set_value(const ClewOtf2Rows *rows, guint column,
                                                       guint32 row, ClewValue value) {
    if (column < CLEW_RANK_USER_FIELDS)
        clew_column_buffer_set(&rows->buffers[column], &rows->columns[column], row, value);
    else
        clew_column_set_any(&rows->columns[column], row, value);
}

G_ALWAYS_INLINE static inline void clew_otf2_set(const ClewOtf2Rows *rows, guint column,
                                                 guint32 row, gint64 number) {
    clew_otf2_set_value(rows, column, row, clew_int(number));
}

static inline gint64 clew_otf2_get(const ClewOtf2Rows *rows, guint column, guint32 row) {
    return clew_column_code(&rows->columns[column], row);
}
