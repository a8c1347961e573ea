/* Where each process reads a share of the ranks: pairs the messages between the shares. */
#pragma once

#include "formats/parts/carry.h"

/* One end of a message, as the other end's process needs to know it. */
typedef struct {
    ClewEvent row; /* of that other end */
    ClewEvent own_row;
    guint32 process;
    guint32 is_unfinished;
    gint64 entry; /* in calendar time */
    guint64 site; /* these two are identities */
    guint64 signature;
    gint64 bytes; /* of a send */
} ClewMessageEnd;

typedef struct {
    ClewReel *reel;
    ClewExchange *exchange;
    GArray *share;   /* this process's ranks */
    guint32 *bounds; /* the first rank of each process, and one more */

    /* Of the part at hand. */
    GArray *outbox;
    GArray *met;      /* ClewMessageEnd: the rows that have their partners elsewhere */
    GPtrArray *told;  /* parcels of ClewMessageEnd */
    guint8 *partners; /* ClewPartnerState, by event */
    guint64 *sites;   /* identities */
    guint64 *signatures;
} ClewMeeting;

/* It gives the reel this process's share of its ranks. */
ClewMeeting *clew_meeting_new(ClewReel *reel, ClewExchange *exchange);
void clew_meeting_free(ClewMeeting *meeting);

/* For the next part. */
ClewReading clew_meeting_begin(ClewMeeting *meeting);

/* Once that is read, fills in the rest. */
gboolean clew_meeting_tell_ends(ClewMeeting *meeting, const ClewHistory *part, GError **error);

ClewMessageEnd clew_meeting_describe(const ClewMeeting *meeting, const ClewHistory *part,
                                     ClewEvent event);

/* Gives the part its `arrivals`. */
gboolean clew_meeting_add_arrivals(const ClewMeeting *meeting, ClewHistory *part, GError **error);

/* Brings all tapes to the first process, and gives its reel `ranks`. The others lose theirs. */
gboolean clew_meeting_gather(ClewMeeting *meeting, const GArray *ranks, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewMeeting, clew_meeting_free)
