/* Puts a bundle's streams together. Each is decoded alone; then, rank by rank, its definitions get
 * the names that all ranks share, and its calls and operations become rows. */
#pragma once

#include "formats/bundle/bundle.h"
#include "formats/bundle/objects.h"
#include "formats/bundle/sites.h"
#include "formats/frames/frames.h"

typedef struct {
    guint32 clock;     /* an index into the bundle's `clocks` */
    gboolean is_whole; /* its stream goes on to the last call that it made */
    gboolean is_cut;
    gint64 first_event; /* among its dropped calls, or CLEW_LATEST_TIME */
    gint64 shift;       /* from its clock to the history's, once they are aligned */
} ClewRankFacts;

typedef struct {
    guint64 identity;
    gint64 calendar_offset;
} ClewClockFacts;

typedef struct ClewRows ClewRows;

typedef struct ClewBundleReader {
    const ClewBundle *files;
    const ClewReading *reading;
    gboolean is_slice;
    guint n_missing; /* ranks without a stream */
    ClewBuilder *builder;
    ClewSites *sites;
    ClewObjects *objects;
    ClewRows *rows;
    GArray *ranks;         /* ClewRankFacts; empty until a stream gives the world's size */
    GArray *clocks;        /* ClewClockFacts */
    GHashTable *hidden;    /* ClewChannel patterns whose messages may have been taken unseen */
    GHashTable *type_maps; /* the history's number + 1 of each, by the bytes of its record */
    gboolean has_doubts;
    gint64 ended_at; /* calendar nanoseconds, or 0 if the manifest does not say */
    gint64 read_at;
    ClewRankBudget budget;
    ClewFrames *frames;
    ClewStoredTree *calls; /* these are NULL until a stream has any */
    ClewStoredTree *entries;
} ClewBundleReader;

typedef struct ClewOpenFrame ClewOpenFrame;
typedef struct ClewRoutines ClewRoutines;

typedef struct {
    ClewBundleReader *bundle;
    ClewStream *stream;
    guint32 rank;
    guint32 thread; /* of the record at hand */
    gint64 moment;  /* the time of the latest frame, region or routine */
    ClewOpenFrame *frame;
    ClewRoutines *routines;
    GArray *objects;    /* by the stream's numbers: ClewSharedObject... */
    GArray *signatures; /* ...the signatures of datatypes, and the history's stacks */
    GArray *stacks;
    GArray *type_maps; /* by a number + 1: the history's, or 0 */
} ClewRankReader;

gboolean clew_bundle_add_rank(ClewBundleReader *bundle, ClewStream *stream,
                              const ClewRecords *records, guint32 rank, GError **error);

void clew_stream_read_moment(ClewRankReader *reader, ClewBytes *body);

static inline const ClewCallSite *clew_rank_call_site(const ClewRankReader *reader, ClewCall call) {
    guint32 stack = clew_ids_get(reader->stacks, reader->stream->calls.at[call].stack);
    return &g_array_index(reader->bundle->builder->history->calls.sites, ClewCallSite, stack);
}

/* NULL for CLEW_NONE. */
static inline const ClewSharedObject *clew_rank_object(const ClewRankReader *reader,
                                                       guint32 number) {
    return number == CLEW_NONE ? NULL : &g_array_index(reader->objects, ClewSharedObject, number);
}
