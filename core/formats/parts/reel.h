/* The tapes of a bundle's ranks, or of some, wound together. */
#pragma once

#include "formats/bundle/bundle.h"
#include "formats/parts/tape.h"

typedef struct {
    const ClewBundle *bundle; /* these two are borrowed, and may be changed between calls */
    const GArray *ranks;
    GPtrArray *tapes; /* by rank, or NULL */
    GAsyncQueue *abridgers;
} ClewReel;

ClewReel *clew_reel_new(const ClewBundle *bundle, const GArray *ranks);
void clew_reel_free(ClewReel *reel);

/* It is made if there is none. */
ClewTape *clew_reel_tape(ClewReel *reel, guint32 rank);

/* Takes over the tape, or with NULL drops the rank's. */
void clew_reel_put(ClewReel *reel, guint32 rank, ClewTape *tape);

/* Called on several threads, with the rank's stream open. */
typedef void (*ClewTapeFunc)(ClewTape *tape, ClewRecords *records, ClewAbridger *abridger,
                             gpointer data);

gboolean clew_reel_for_each(ClewReel *reel, ClewTapeFunc func, gpointer data,
                            const ClewProgress *progress, GError **error);

/* What is done to each tape before it is read. */
typedef struct {
    gboolean abridges;          /* what it holds, first */
    const ClewWinding *winding; /* or NULL */
    gboolean is_followed;       /* all ranks end in a cut... */
    gboolean is_cut;            /* ...or those whose tapes run on */
    gboolean has_seen;          /* an earlier part has had what is abridged */
    ClewReading reading;        /* but for its ranks, `load` and `data` */
} ClewReelReading;

ClewHistory *clew_reel_read(ClewReel *reel, const ClewReelReading *wish,
                            const ClewProgress *progress, GError **error);

/* For a history that stands for the whole run: leaves of its gaps those that the files have. */
void clew_reel_restore_gaps(const ClewReel *reel, ClewHistory *history);

/* The bytes of all records. */
gboolean clew_reel_measure(ClewReel *reel, guint64 *size, GError **error);

typedef struct {
    guint64 step;      /* in bytes; with 0, the end is not looked for */
    GArray *times;     /* one for about every `step` bytes, unsorted */
    gint64 end;        /* of the last call */
    guint64 sure_size; /* a shorter stream is read only by chance, and then counts for more */
    gboolean seeks_origin;
    gint64 origin; /* the first event, or CLEW_END_OF_TIME */
} ClewReelSurvey;

/* It reads the streams apart from the tapes. */
gboolean clew_reel_survey(ClewReel *reel, ClewReelSurvey *survey, const ClewProgress *progress,
                          GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewReel, clew_reel_free)
