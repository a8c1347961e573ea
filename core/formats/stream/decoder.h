/* The state of the decoder between two records, which the files of this folder share. */
#pragma once

#include "formats/stream/stream.h"

typedef struct {
    gint64 source; /* in the communicator, or one of the stream's negative codes */
    gint32 tag;
    gint64 bytes;
} ClewStatus;

/* The operations of one call or request follow each other. An exchange has two. */
typedef struct {
    guint32 first;
    guint32 count;
} ClewOperations;

/* A handle may stand for several requests: MPI gives one to all sends that complete at once, and
 * gives a freed one to another thread before the call that freed it has been recorded as left. */
typedef struct {
    guint32 older;   /* with the same handle, or 0 */
    guint32 pattern; /* what each start of a persistent one copies, plus 1; or 0 */
    guint64 serial;  /* from 1 */
    ClewOperations active;
    gboolean is_persistent;
} ClewRequest;

typedef struct {
    ClewCall call;
    guint32 site;
    ClewOperations operations;
    guint64 n_known;   /* the requests that there were when it began */
    guint32 n_objects; /* likewise */
    guint32 n_handles;
    guint32 few_handles[CLEW_LONGEST_PLAIN_LIST];
    GArray *many_handles; /* or NULL */
    ClewArgumentFlaw flaw;
} ClewOpenCall;

typedef struct {
    guint32 number;
    guint32 context;
    guint32 kernel_id;                   /* or 0 */
    CLEW_LARGE_ARRAY(ClewOpenCall) open; /* callbacks and error handlers make calls within calls */
    gint64 returned;                     /* from its latest call */
    gint64 overhead; /* the nanoseconds that the tracer has spent on buffers since */
    GArray *polls;   /* ClewOpenCall: those that missed again and again since anything was done */
} ClewStreamThread;

/* An operation that makes an event when it ends. */
typedef struct {
    guint32 operation;
    guint32 n_started; /* by then */
} ClewEnd;

/* A request whose handle an older one has too. */
typedef struct {
    guint32 handle;
    ClewOperations operations;
} ClewSharer;

typedef struct {
    ClewChannel channel;
    ClewCall call;
    guint32 n_started;
    guint16 traits;
} ClewProbeResult;

/* An operation that is not where a data record's call and index would have it. */
typedef struct {
    ClewCall call;
    guint32 index;
    guint32 operation; /* or CLEW_NONE */
} ClewDetour;

/* So many calls in all were dropped before that one. */
typedef struct {
    ClewCall call;
    guint64 n_dropped;
} ClewSkip;

typedef struct {
    ClewStream *stream;
    guint version;
    const guint8 *seen_end; /* of the records that an earlier part has had */
    ClewStreamClock clock;
    GTree *threads;
    ClewStreamThread *thread;
    guint64 thread_level;
    GArray *mpi_threads; /* the kernel's ids of MPI's own; NULL while the level is unknown */
    guint32 n_modules;
    guint32 n_callers;
    guint32 n_contexts;
    guint32 n_leaves;
    GHashTable *stacks;   /* by site and context, where that is not 0 */
    GArray *requests;     /* ClewRequest; the first stands for none */
    guint32 free_request; /* a list through `older` */
    guint64 n_requests;   /* handed out so far */
    GArray *newest;       /* a request, by handle */
    GArray *patterns;     /* ClewOperationKind */
    GHashTable *lanes;    /* how many partitioned requests each channel has had */
    GArray *arrays[CLEW_N_REQUEST_ARRAYS];
    guint32 n_array_users[CLEW_N_REQUEST_ARRAYS];
    gboolean lost_requests; /* a failed call may have completed some */
    CLEW_LARGE_ARRAY(ClewEnd) ends;
    CLEW_LARGE_ARRAY(ClewSharer) sharers; /* that the present call has ended */
    GArray *probes;                       /* ClewProbeResult */
    CLEW_LARGE_ARRAY(ClewDetour) detours; /* ascending */
    guint64 address;                      /* of the latest data record */
    GArray *prepared;                     /* the lanes of persistent requests that have their own */
    GArray *skips;                        /* ClewSkip */
    ClewCall first_unskipped;             /* since the latest of those */
    ClewCall first_abridged;              /* CLEW_NONE outside an abridgement */
} ClewDecoder;

/* Returns where the array now is. Past a limit it still grows, but sets the stream's error. */
gpointer clew_stream_grow(ClewStream *stream, gpointer at, guint32 *capacity, gsize element_size);

/* A pointer to a new element. */
#define CLEW_APPEND(stream, array)                                                                 \
    (G_UNLIKELY((array).count == (array).capacity)                                                 \
         ? (void)((array).at =                                                                     \
                      clew_stream_grow(stream, (array).at, &(array).capacity, sizeof *(array).at)) \
         : (void)0,                                                                                \
     &(array).at[(array).count++])

#define CLEW_FOREACH_OPERATION(operation, stream, list)                                            \
    for (ClewOperation * (operation) = (stream)->operations.at + (list).first;                     \
         (operation) < (stream)->operations.at + (list).first + (list).count; (operation)++)

/* definitions.c */
ClewSite clew_make_site(ClewQuark call, ClewQuark op, ClewCallRole role, ClewCallForm form);
guint32 clew_add_site(ClewStream *stream, ClewSite site);
void clew_read_site(ClewDecoder *decoder, ClewBytes *body);
void clew_read_datatype(ClewDecoder *decoder, ClewBytes *body);
void clew_read_object(ClewDecoder *decoder, ClewBytes *body);
ClewBytes clew_skip_ranks(ClewBytes *body);

/* arguments.c: starts the operations that a call's arguments describe. */
void clew_read_arguments(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *body);
void clew_read_amount(const ClewStream *stream, ClewBytes *body, ClewOperationKind *kind,
                      ClewOpenCall *call);

/* Keeps the latest operation as the call's, with the rank that the program gave. */
void clew_keep_sent(const ClewStream *stream, const ClewOpenCall *call, gint32 rank);

/* For a call that makes no event. It has no object yet. */
ClewOperationKind *clew_add_stand_in(ClewStream *stream, ClewCall call);

/* NULL unless arguments are wanted. */
static inline ClewCallArguments *clew_kept_arguments(const ClewStream *stream, ClewCall call) {
    return G_UNLIKELY(stream->arguments) ? clew_arguments_of(stream->arguments, call) : NULL;
}

/* accesses.c: the same for the calls on windows and files that make events, and their results. */
void clew_read_access(ClewStream *stream, const ClewSite *site, ClewOpenCall *call,
                      ClewBytes *body);
void clew_read_access_results(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body);

/* abridgements.c */
void clew_read_abridging_record(ClewDecoder *decoder, ClewRecord type, ClewBytes *body);
ClewCall clew_find_skipped_call(const ClewDecoder *decoder, guint64 distance, ClewBytes *body);

/* The call that so many were entered after, or CLEW_NONE if it was dropped. */
G_ALWAYS_INLINE static inline ClewCall clew_call_before(const ClewDecoder *decoder,
                                                        guint64 distance, ClewBytes *body) {
    guint32 count = decoder->stream->calls.count;
    if (G_LIKELY(distance < count - decoder->first_unskipped))
        return count - 1 - (guint32)distance;
    ClewBytes checked = {0};
    ClewCall call = clew_find_skipped_call(decoder, distance, &checked);
    body->damaged |= checked.damaged;
    return call;
}

/* requests.c */
void clew_read_array(ClewDecoder *decoder, ClewBytes *body);
void clew_read_handles(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *body);
void clew_read_matched(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *body);
void clew_release_handles(ClewDecoder *decoder, const ClewOpenCall *call);
void clew_start_requests(ClewDecoder *decoder, const ClewOpenCall *call);
void clew_keep_request(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body);
void clew_keep_offers(const ClewDecoder *decoder, const ClewOpenCall *call,
                      ClewCallArguments *kept);
void clew_complete_requests(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body);
void clew_cancel_request(ClewDecoder *decoder, const ClewOpenCall *call);
void clew_free_request(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body);

static inline guint32 clew_handle_at(const ClewOpenCall *call, guint32 index) {
    return call->many_handles ? clew_ids_get(call->many_handles, index) : call->few_handles[index];
}

/* NULL for the null request, and for one that no traced call gave out. */
ClewRequest *clew_request_at(const ClewDecoder *decoder, const ClewOpenCall *call, guint32 index);

/* buffers.c */
void clew_read_data(ClewDecoder *decoder, ClewBytes *body);

/* The operation that a data or misuse record means, or CLEW_NONE. `call` has been entered. */
guint32 clew_find_operation(const ClewDecoder *decoder, ClewCall call, guint64 index,
                            gboolean is_incoming);

/* misuses.c */
void clew_read_annotation(ClewDecoder *decoder, ClewBytes *body);
void clew_read_local_access(ClewDecoder *decoder, ClewBytes *body);
void clew_read_misuse(ClewDecoder *decoder, ClewBytes *body);
void clew_read_variable(ClewDecoder *decoder, ClewBytes *body);

/* calls.c */
guint32 clew_find_stack(ClewDecoder *decoder, guint32 site, guint32 context);
ClewCall clew_add_call(ClewDecoder *decoder, guint32 site, gint64 time);

/* Reads the entries, returns and data that come next. Returns the type of the first other record,
 * whose `body` it gives; or CLEW_RECORD_END, also at an error or where `body` is damaged. */
ClewRecord clew_read_calls(ClewDecoder *decoder, ClewBytes *rest, ClewBytes *body);
void clew_note_lifetime(ClewStreamEnding *ending, const ClewSite *site, ClewCall call);

G_ALWAYS_INLINE static inline ClewStatus clew_read_status(ClewBytes *body) {
    ClewStatus status = {.source = clew_bytes_signed(body)};
    gint64 tag = clew_bytes_signed(body);
    status.tag = (gint32)CLAMP(tag, CLEW_STREAM_ANY, G_MAXINT32);
    status.bytes = (gint64)(clew_bytes_number(body) & G_MAXINT64);
    return status;
}

/* These follow the last record, in this order: pending.c, order.c, ambiguous-matches.c. */
void clew_find_pending(ClewDecoder *decoder, const ClewRecords *records);
void clew_order_events(ClewDecoder *decoder);
void clew_find_ambiguous_matches(ClewStream *stream);
