/* Reads one rank's stream into a history, in three stages: stream.c follows the records,
 * stream-calls.c follows each operation through the calls that start and complete it, and
 * stream-events.c makes rows of the operations once their outcome is known. */
#pragma once

#include "formats/bundle/comms.h"
#include "formats/bundle/records.h"
#include "formats/bundle/sites.h"
#include "formats/frames/frames.h"
#include "formats/stream/flaws.h"
#include "history/batches.h"
#include "history/ledger.h"
#include "history/pairing.h"

/* The most that a stream's time can be, so that sums of a few cannot overflow. */
#define CLEW_LATEST_TIME ((gint64)1 << 59)

typedef struct {
    guint32 clock;     /* an index into the bundle's `clocks` */
    gboolean is_whole; /* its stream holds every call that it made */
    gint64 shift;      /* from its clock to the history's, once they are aligned */
} ClewRankFacts;

typedef struct {
    guint64 identity;
    gint64 calendar_offset;
} ClewClockFacts;

typedef struct ClewWatcher ClewWatcher;

typedef struct {
    const ClewWatcher *watcher;
    ClewBuilder *builder;
    ClewPairing *pairing;
    ClewSites *sites;
    ClewComms *comms;
    GArray *ranks;              /* ClewRankFacts; empty until a stream gives the world's size */
    GArray *clocks;             /* ClewClockFacts */
    GArray *batches;            /* ClewBatch */
    GArray *awaited_sends;      /* ClewAwaitedSend */
    GHashTable *hidden;         /* ClewChannel patterns whose messages may have been taken unseen */
    GHashTable *attribute_sets; /* the index of each ClewAttributes in the ledger */
    ClewLedger *ledger;
    gint64 ended_at; /* calendar nanoseconds, or 0 if the manifest does not say */
    gint64 read_at;
    ClewRankBudget budget;
    ClewFrames *frames;
    ClewStoredTree *calls; /* these are NULL until a stream has any */
    ClewStoredTree *entries;
} ClewBundleReader;

typedef struct {
    ClewQuark place; /* file:line */
    ClewQuark call;
    ClewQuark op;
    ClewCallRole role;
    ClewCallForm form;
    guint32 traits; /* that its name gives what it starts or completes */
} ClewSite;

typedef struct {
    guint64 size;
    ClewQuark name;
    guint32 signature;
} ClewDatatype;

/* One call, as the events that it started or completed show it. */
typedef struct {
    const ClewSite *site;
    guint32 thread;
    gint64 time;
    gint64 duration; /* negative until it returns */
    guint64 entered; /* these count records */
    guint64 left;
    ClewQuark routine;
    ClewQuark callpath;
} ClewCallStamp;

typedef struct ClewOpenCalls ClewOpenCalls;
typedef struct ClewSteps ClewSteps;
typedef struct ClewOpenFrame ClewOpenFrame;
typedef struct ClewRoutines ClewRoutines;

typedef struct {
    ClewBundleReader *bundle;
    guint32 rank;
    guint32 thread;
    gint64 time;
    guint64 n_records;
    gboolean has_threads;
    GPtrArray *sites;  /* ClewSite */
    GArray *datatypes; /* ClewDatatype */
    ClewRankComms *comms;
    ClewOpenCalls *calls;
    ClewSteps *steps;
    ClewOpenFrame *frame;
    ClewRoutines *routines;
    gint64 moment;     /* the time of the latest frame, region or routine */
    ClewQuark routine; /* these of the current thread */
    ClewQuark callpath;
    gboolean entered_finalize;
    gboolean left_finalize;
    gboolean uses_sessions;
    gboolean lost_requests; /* a failed call may have completed some */
    guint64 n_polls;
    const ClewSite *last_site;
    const ClewSite *abort_site;
    gint64 abort_code;
    const ClewSite *flawed_site; /* of a call with a flaw that never returned, or NULL */
    ClewArgumentFlaw flaw;
    ClewQuark fault_place;                         /* of a signal since the last call, or 0 */
    ClewSite latest_sites[CLEW_MOST_LATEST_CALLS]; /* of calls after tracing had stopped */
    GError *error;
} ClewStream;

gboolean clew_stream_read(ClewBundleReader *bundle, ClewRecords *records, guint32 rank,
                          GError **error);

void clew_stream_read_moment(ClewStream *stream, ClewBytes *body);
