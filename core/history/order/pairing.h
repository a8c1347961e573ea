/* Pairs rows as MPI does: first come, first served within a channel or communicator. */
#pragma once

#include "history/builder.h"

typedef struct {
    guint32 source;
    guint32 destination;
    guint64 tag; /* any code, as long as equal tags and only those have equal codes */
    guint64 comm;
} ClewChannel;

/* A set of structures that each start with a ClewChannel, and that it frees. */
GHashTable *clew_channel_set_new(void);
GHashTable *clew_channel_set_new_full(GDestroyNotify free_member);

/* A pattern is a channel that may have CLEW_STREAM_ANY as its source or tag. */
gboolean clew_channel_matches_any(GHashTable *patterns, ClewChannel exact);

typedef struct ClewPairing ClewPairing;

ClewPairing *clew_pairing_new(ClewBuilder *builder);
void clew_pairing_free(ClewPairing *pairing);

/* Call these in the order of posting. A row of CLEW_NONE takes its turn and stays unlinked. */
void clew_pairing_send(ClewPairing *pairing, const ClewChannel *channel, guint32 row);
void clew_pairing_receive(ClewPairing *pairing, const ClewChannel *channel, guint32 row);

/* The group of the next collective that `pid` starts on `comm`. */
guint32 clew_pairing_next_group(ClewPairing *pairing, guint64 comm, guint32 pid);

/* These are for dropped operations, which only take their turns. `origin` is the index of the
 * history's ClewDroppedTurns, or CLEW_NONE. The channel's tag is the first of a stride. */
void clew_pairing_skip_messages(ClewPairing *pairing, const ClewChannel *channel, gboolean sends,
                                guint32 stride, gint64 count, guint32 origin);
void clew_pairing_skip_collectives(ClewPairing *pairing, guint64 comm, guint32 pid, guint64 count);

/* For an operation of a rank that another process reads, after all of this one's. Returns the row
 * that it pairs with, or CLEW_NONE. */
guint32 clew_pairing_meet_remote(ClewPairing *pairing, const ClewChannel *channel, gboolean sends);

/* After the last row: tells a history with dropped calls what has become of their partners. */
void clew_pairing_finish(ClewPairing *pairing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPairing, clew_pairing_free)
