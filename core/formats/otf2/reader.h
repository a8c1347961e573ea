/* The state that the parts of the OTF2 reader share. One rank at a time, its threads' records
 * become actions, which are merged by time and then become rows. Each worker has a reader of its
 * own, and only the last step uses what they all share. */
#pragma once

#include "formats/otf2/definitions.h"
#include "formats/otf2/files.h"
#include "formats/table/links.h"
#include "history/batches.h"
#include "history/pairing.h"

typedef enum {
    CLEW_ACTION_NOTHING,
    CLEW_ACTION_SEND,
    CLEW_ACTION_RECEIVE,
    CLEW_ACTION_COLLECTIVE,
    CLEW_ACTION_POST,  /* of a receive */
    CLEW_ACTION_START, /* of a collective */
    CLEW_ACTION_CANCEL,
    CLEW_ACTION_BARE, /* a row that only a region tells of */
} ClewActionKind;

/* One of the attributes that Clew writes. `role` is that of a table's column. */
typedef struct {
    int role;
    ClewValue value;
} ClewOtf2Extra;

typedef struct {
    guint8 kind;
    guint8 type; /* of a bare row */
    guint8 has_request;
    guint8 is_pending;
    guint8 is_multicast;
    guint32 thread;
    gint64 stamp; /* of the record, which orders the threads */
    gint64 time;  /* of the call around it */
    gint64 duration;
    guint32 call_number;
    ClewQuark call, site, op;
    ClewOtf2Comm *comm; /* NULL if it is not defined */
    guint32 peer;       /* a world rank or CLEW_NONE */
    guint32 tag;
    guint64 bytes;
    guint64 request;
    guint32 other; /* the action at the other end of its request, or CLEW_NONE */
    guint32 row;   /* for a post or start: how many events came before it */
    guint32 first_extra, n_extras;
} ClewAction;

typedef struct {
    ClewBuilder *builder;
    ClewPairing *pairing;
    ClewTableLinks *links;
    GArray *batches;         /* ClewBatch */
    guint64 *lacks_sends;    /* a bit for each rank whose records are known to be incomplete */
    guint64 *lacks_receives; /* the same */
    guint64 *damaged;        /* the same, for ranks with a damaged file; NULL if there are none */
    GHashTable *used_comms;  /* their ids */
    ClewOtf2Contents local_definitions; /* the most that a location has */
} ClewOtf2Shared;

typedef struct {
    ClewOtf2Shared *shared;
    ClewBuilder *notes; /* for the gaps and the command that records tell of */
    ClewOtf2Definitions *definitions;
    ClewFacts facts;
    GHashTable *roles;             /* by attribute */
    ClewQuark ops[G_MAXUINT8 + 1]; /* by OTF2_CollectiveOp, once they have come up */

    gboolean is_doubtful; /* the rank's records are incomplete */
    gboolean is_damaged;  /* and a file is the cause */
    guint32 rank;
    guint32 thread;
    guint32 n_calls;
    GArray *actions;
    GArray *extras;
    GArray *frames; /* the thread's open regions */
} ClewOtf2Reader;

/* otf2-records.c */
OTF2_EvtReaderCallbacks *clew_otf2_new_callbacks(void);
GArray *clew_otf2_new_frames(void);

/* A call that is still open is pending, unless the thread's records were cut off by damage. */
void clew_otf2_end_thread(ClewOtf2Reader *reader, gboolean is_whole);

/* otf2-rows.c */
void clew_otf2_order_actions(ClewOtf2Reader *reader);
gboolean clew_otf2_add_rows(ClewOtf2Reader *reader, GError **error);

/* otf2-gaps.c: counts the calls without records, and marks the pairings that gaps put in doubt. */
void clew_otf2_note_gaps(const ClewOtf2Shared *shared, const GPtrArray *definitions);

static inline void clew_otf2_doubt_rank(ClewOtf2Reader *reader, const char *reason) {
    clew_builder_add_gap(reader->notes, reason, 1);
    reader->is_doubtful = TRUE;
}
