/* One rank's stream, wound forward a stretch at a time. What has passed is replaced by its
 * abridgement, so memory is bounded and the stretch still reads as a whole stream. Times are
 * calendar nanoseconds, by which the ranks of different hosts roughly agree. */
#pragma once

#include "format/abridge/abridger.h"
#include "formats/stream/records.h"

#define CLEW_END_OF_TIME G_MAXINT64

typedef enum {
    CLEW_TAPE_RUNS,
    CLEW_TAPE_ENDED,
    CLEW_TAPE_DAMAGED,
    CLEW_TAPE_OVERTAKEN, /* its rank has dropped what it was to read next */
} ClewTapeState;

/* Where a tape stands. It holds no pointer, and so can go to another process. */
typedef struct {
    guint32 rank;
    ClewTapeState state;
    guint64 source; /* tells the file from one that has taken its place; 0 at first */
    guint n_starts;
    gint64 calendar_offset;
    ClewStreamCursor cursor; /* these two are after the settled records */
    ClewStreamClock clock;
    gint64 first_event;    /* among the calls that it has abridged, or CLEW_END_OF_TIME */
    guint64 n_dropped[2];  /* calls that the file lacks: at its start, and in its middle */
    gboolean is_unchanged; /* its checksum was found to be right */
} ClewTapePlace;

typedef struct {
    ClewTapePlace place;
    ClewByteArray abridgement;
    ClewByteArray records;
    gsize n_settled;     /* bytes of those; the rest may still change, and is read again */
    ClewByteArray ahead; /* what it has unpacked beyond the records, and the cursor after that */
    ClewStreamCursor after_ahead;
    GArray *kept; /* calls that the next abridgement has to keep, and those that all have to */
    GArray *pinned;
} ClewTape;

/* Samples of the times at which a stream has grown by another so many bytes. */
typedef struct {
    GArray *times;
    guint64 step;
    guint64 n_left; /* until the next */
} ClewGrowthMarks;

typedef struct {
    gint64 until;           /* it stops before the first call that begins or ends then or later */
    gsize most_kept;        /* bytes; beyond that the oldest are abridged. 0 keeps all */
    gboolean keeps_ahead;   /* the rest of a block is kept, and not unpacked again */
    gboolean seeks_event;   /* it stops once it has abridged an event */
    ClewGrowthMarks *marks; /* if not NULL, it only takes these, and keeps nothing */
} ClewWinding;

ClewTape *clew_tape_new(guint32 rank);
void clew_tape_free(ClewTape *tape);

/* `records` are open, and need not be loaded. The tape starts again if they are another file's. */
void clew_tape_wind(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger,
                    const ClewWinding *winding);

/* Abridges all the settled records. */
void clew_tape_abridge(ClewTape *tape, const ClewRecords *records, ClewAbridger *abridger);

/* Takes back all from the entry of a call on, as far as that is not abridged. It cannot be wound
 * afterwards. */
void clew_tape_cut(ClewTape *tape, guint32 call);

/* Loads open records from the tape. If they are to end in a cut, they tell nothing of how the rank
 * has ended. */
void clew_tape_load(const ClewTape *tape, ClewRecords *records, gboolean ends_in_cut);

/* For another process. The second takes a tape from the front of `bytes`. */
void clew_tape_pack(const ClewTape *tape, GArray *bytes);
ClewTape *clew_tape_unpack(ClewBytes *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTape, clew_tape_free)
