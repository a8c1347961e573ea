#include "formats/stream.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *op;
    ClewCallRole role;
    gboolean starts_request;
} CallType;

#define CALL_TYPE(name, role, op, starts_request)                                                  \
    {"MPI_" #name, op, CLEW_ROLE_OF_##role, starts_request},
static const CallType call_types[] = {CLEW_CALLS(CALL_TYPE)};

typedef struct {
    guint64 size;
    GQuark name;
} Datatype;

typedef struct {
    guint32 number; /* the same on all its ranks */
    GQuark name;
    GArray *peers; /* the world rank of each rank that calls on it can name */
} Comm;

typedef struct {
    guint32 comm;
    gint64 peer; /* a world rank, or one of the stream's negative codes */
    gint64 tag;
    gint64 bytes;
    GQuark datatype;
} Message;

/* A receive, from its posting on. It pairs in that order, whenever it completes. */
typedef struct {
    Message message;
    guint32 posted;
    guint32 row;
    gboolean settled; /* its source and tag are final, or it is cancelled */
} Receive;

typedef struct {
    const CallType *type; /* NULL between calls */
    gint64 time;
    GQuark site;
    Message message;
    guint32 row;   /* of its W or M */
    guint32 group; /* of a collective */
    Receive *receive;
    GArray *handles; /* guint64 */
} Call;

typedef struct {
    ClewBundleReader *bundle;
    ClewBuilder *builder;
    guint32 rank;
    guint32 n_procs;
    guint32 n_events;
    gint64 time;
    guint64 last_handle;
    guint32 thread;
    GHashTable *calls; /* by thread */
    GArray *sites;
    GArray *datatypes;
    GArray *comms;
    GHashTable *comm_counts; /* by members: how many communicators had them so far */
    GHashTable *requests;    /* by handle: a GQueue of Receive, with NULL for a send */
    GQueue receives;         /* not paired yet, in posting order */
    const char *ending;
    GError *error;
} Stream;

static void free_call(gpointer call) {
    g_array_unref(((Call *)call)->handles);
    g_free(call);
}

static void clear_comm(gpointer comm) {
    g_array_unref(((Comm *)comm)->peers);
}

static Call *call_of_thread(Stream *stream) {
    Call *call = g_hash_table_lookup(stream->calls, GUINT_TO_POINTER(stream->thread));
    if (!call) {
        call = g_new0(Call, 1);
        call->handles = g_array_new(FALSE, FALSE, sizeof(guint64));
        g_hash_table_insert(stream->calls, GUINT_TO_POINTER(stream->thread), call);
    }
    return call;
}

static const Comm *comm_of(const Stream *stream, const Message *message) {
    return &g_array_index(stream->comms, Comm, message->comm);
}

static void read_process(Stream *stream, ClewBytes *body) {
    guint64 rank = clew_bytes_number(body);
    guint32 n_procs = clew_bytes_index(body, CLEW_MAX_PROCESSES + 1);
    clew_bytes_number(body);
    g_autofree char *host = clew_bytes_text(body);
    g_free(clew_bytes_text(body));
    g_autofree char *command = clew_bytes_text(body);
    body->damaged |= rank != stream->rank || rank >= n_procs;
    if (body->damaged)
        return;
    stream->n_procs = n_procs;
    clew_builder_process(stream->builder, n_procs - 1);
    clew_builder_process(stream->builder, stream->rank)->host = clew_intern_text(host, -1);
    ClewHistory *history = clew_builder_peek(stream->builder);
    if (!history->command)
        history->command = g_strdup(g_quark_to_string(clew_intern_text(command, -1)));
}

static GArray *read_group(const Stream *stream, ClewBytes *body) {
    GArray *ranks = clew_ids_new();
    for (guint32 n = clew_bytes_count(body); n > 0; n--) {
        gint64 rank = clew_bytes_signed(body);
        clew_ids_add(ranks, rank >= 0 && rank < stream->n_procs ? (guint32)rank : CLEW_NONE);
    }
    return ranks;
}

/* Its members, and how many communicators with those members this rank had before. */
static GBytes *identify_comm(Stream *stream, const GArray *own, const GArray *remote) {
    gboolean own_first =
        !own->len || !remote->len || clew_ids_get(own, 0) < clew_ids_get(remote, 0);
    g_autoptr(GArray) key = g_array_copy((GArray *)(own_first ? own : remote));
    clew_ids_add(key, CLEW_NONE);
    g_array_append_vals(key, (own_first ? remote : own)->data, (own_first ? remote : own)->len);
    GBytes *members = g_bytes_new(key->data, key->len * sizeof(guint32));
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(stream->comm_counts, members));
    g_hash_table_insert(stream->comm_counts, members, GUINT_TO_POINTER(earlier + 1));
    clew_ids_add(key, earlier);
    return g_bytes_new(key->data, key->len * sizeof(guint32));
}

static void read_comm(Stream *stream, ClewBytes *body) {
    GHashTable *numbers = stream->bundle->comm_numbers;
    g_autoptr(GArray) own = read_group(stream, body);
    g_autoptr(GArray) remote = read_group(stream, body);
    g_autoptr(GBytes) identity = identify_comm(stream, own, remote);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, identity));
    Comm comm = {known ? known : g_hash_table_size(numbers) + 1, 0,
                 g_array_ref(remote->len ? remote : own)};
    g_autofree char *name = g_strdup_printf("comm%u", comm.number);
    comm.name = g_quark_from_string(stream->comms->len < 2 ? (stream->comms->len ? "self" : "world")
                                                           : name);
    g_array_append_val(stream->comms, comm);
    if (known)
        return;
    g_hash_table_insert(numbers, g_bytes_ref(identity), GUINT_TO_POINTER(comm.number));
    if (stream->comms->len != 2)
        clew_builder_add_comm(stream->builder, comm.name, g_array_ref(own));
}

static void read_datatype(Stream *stream, ClewBytes *body) {
    Datatype datatype = {.size = clew_bytes_number(body)};
    g_autofree char *name = clew_bytes_text(body);
    datatype.name = clew_intern_text(*name || !datatype.size ? name : "derived", -1);
    g_array_append_val(stream->datatypes, datatype);
}

static gint64 world_rank(const Stream *stream, const Message *message, gint64 rank) {
    const GArray *peers = comm_of(stream, message)->peers;
    if (rank < 0)
        return rank;
    if (rank >= peers->len || clew_ids_get(peers, (gsize)rank) == CLEW_NONE)
        return CLEW_STREAM_NO_PROCESS;
    return clew_ids_get(peers, (gsize)rank);
}

static Message read_message(const Stream *stream, ClewBytes *body) {
    Message message = {.comm = clew_bytes_index(body, stream->comms->len)};
    gint64 peer = clew_bytes_signed(body);
    message.tag = clew_bytes_signed(body);
    guint64 count = clew_bytes_number(body);
    guint32 index = clew_bytes_index(body, stream->datatypes->len);
    if (body->damaged)
        return (Message){.peer = CLEW_STREAM_NO_PROCESS};
    const Datatype *datatype = &g_array_index(stream->datatypes, Datatype, index);
    message.peer = world_rank(stream, &message, peer);
    message.bytes = (gint64)(count * datatype->size & G_MAXINT64);
    message.datatype = datatype->name;
    return message;
}

static void set_int(const Stream *stream, ClewField field, guint32 row, gint64 value) {
    clew_builder_set(stream->builder, field, row, clew_int(value));
}

static void set_text(const Stream *stream, ClewField field, guint32 row, GQuark text) {
    clew_builder_set(stream->builder, field, row, clew_string(text));
}

/* Rows of calls that have not returned are pending. */
static guint32 add_row(Stream *stream, const Call *call, ClewType type, const Message *message,
                       gboolean returned) {
    guint32 row = stream->error
                      ? CLEW_NONE
                      : clew_builder_add(stream->builder, stream->rank, type, &stream->error);
    if (row == CLEW_NONE)
        return row;
    stream->n_events += returned || type == CLEW_WRITE || type == CLEW_MULTICAST;
    if (returned)
        set_int(stream, CLEW_FIELD_DURATION, row, stream->time - call->time);
    else
        clew_builder_add_flags(stream->builder, row, CLEW_FLAG_PENDING);
    set_int(stream, CLEW_FIELD_TIME, row, call->time);
    set_int(stream, CLEW_FIELD_THREAD, row, stream->thread);
    set_text(stream, CLEW_FIELD_CALL, row, g_quark_from_static_string(call->type->name));
    set_text(stream, CLEW_FIELD_SITE, row, call->site);
    set_text(stream, CLEW_FIELD_COMM, row, comm_of(stream, message)->name);
    set_text(stream, CLEW_FIELD_DATATYPE, row, message->datatype);
    if (message->datatype && (returned || type != CLEW_READ))
        set_int(stream, CLEW_FIELD_BYTES, row, message->bytes);
    if (message->peer >= 0)
        set_int(stream, CLEW_FIELD_PEER, row, message->peer);
    if (*call->type->op)
        set_text(stream, CLEW_FIELD_OP, row, g_quark_from_static_string(call->type->op));
    else if (message->tag >= 0)
        set_int(stream, CLEW_FIELD_TAG, row, message->tag);
    return row;
}

static void start_send(Stream *stream, Call *call, const Message *message) {
    if (message->peer < 0)
        return;
    call->row = add_row(stream, call, CLEW_WRITE, message, FALSE);
    ClewChannel channel = {stream->rank, (guint32)message->peer, (guint64)message->tag,
                           comm_of(stream, message)->number};
    clew_pairing_send(stream->bundle->pairing, &channel, call->row);
}

static void post_receive(Stream *stream, Call *call, Message message) {
    if (message.peer < CLEW_STREAM_ANY)
        return;
    call->receive = g_new(Receive, 1);
    *call->receive = (Receive){message, stream->n_events, CLEW_NONE, FALSE};
    g_queue_push_tail(&stream->receives, call->receive);
}

/* With `all`, a receive that never completed takes its turn too, if it is clear where. */
static void pair_receives(Stream *stream, gboolean all) {
    for (Receive *receive;
         (receive = g_queue_peek_head(&stream->receives)) && (all || receive->settled);) {
        const Message *message = &receive->message;
        ClewChannel channel = {(guint32)message->peer, stream->rank, (guint64)message->tag,
                               comm_of(stream, message)->number};
        if (message->peer >= 0 && message->tag >= 0)
            clew_pairing_receive(stream->bundle->pairing, &channel, receive->row);
        g_free(g_queue_pop_head(&stream->receives));
    }
}

static guint32 add_read(Stream *stream, const Call *call, const Receive *receive,
                        const Message *got) {
    const Message *wanted = &receive->message;
    gboolean was_overtaken = receive->posted != stream->n_events;
    guint32 row = add_row(stream, call, CLEW_READ, got ? got : wanted, got != NULL);
    if (row == CLEW_NONE)
        return row;
    set_int(stream, CLEW_FIELD_WILDCARD, row, wanted->peer < 0 || wanted->tag < 0);
    set_int(stream, CLEW_FIELD_CAPACITY, row, wanted->bytes);
    if (was_overtaken)
        set_int(stream, CLEW_FIELD_POSTED, row, receive->posted);
    return row;
}

/* Reads a status, which means something only if there is a `receive`. */
static void complete_receive(Stream *stream, const Call *call, Receive *receive, ClewBytes *body) {
    gint64 source = clew_bytes_signed(body);
    gint64 tag = clew_bytes_signed(body);
    gint64 bytes = (gint64)(clew_bytes_number(body) & G_MAXINT64);
    if (!receive || body->damaged)
        return;
    Message got = {receive->message.comm, world_rank(stream, &receive->message, source), tag, bytes,
                   receive->message.datatype};
    if (got.peer >= 0)
        receive->row = add_read(stream, call, receive, &got);
    receive->message = got;
    receive->settled = TRUE;
}

static guint64 read_handle(Stream *stream, ClewBytes *body) {
    return stream->last_handle ^= clew_bytes_number(body);
}

/* MPICH gives one handle to all sends that complete at once, so a handle has a queue. */
static GQueue *requests_with(Stream *stream, guint64 handle) {
    GQueue *queue = g_hash_table_lookup(stream->requests, &handle);
    if (!queue) {
        queue = g_queue_new();
        g_hash_table_insert(stream->requests, g_memdup2(&handle, sizeof handle), queue);
    }
    return queue;
}

static void complete_requests(Stream *stream, const Call *call, ClewBytes *body) {
    guint32 first_row = clew_builder_peek(stream->builder)->n_rows;
    for (guint32 n = clew_bytes_count(body); n > 0 && !body->damaged; n--) {
        guint32 index = clew_bytes_index(body, call->handles->len);
        if (!body->damaged)
            complete_receive(stream, call,
                             g_queue_pop_head(requests_with(
                                 stream, g_array_index(call->handles, guint64, index))),
                             body);
    }
    guint32 batch[] = {first_row, clew_builder_peek(stream->builder)->n_rows - first_row};
    if (batch[1] > 1)
        g_array_append_vals(stream->bundle->batches, batch, 2);
}

static void start_collective(Stream *stream, Call *call) {
    call->group = clew_pairing_next_group(stream->bundle->pairing,
                                          comm_of(stream, &call->message)->number, stream->rank);
    if (call->type->role != CLEW_ROLE_OF_MULTICAST || call->message.peer != stream->rank)
        return;
    call->row = add_row(stream, call, CLEW_MULTICAST, &call->message, FALSE);
    if (call->row != CLEW_NONE)
        clew_builder_join(stream->builder, call->row, call->group);
}

static void end_collective(Stream *stream, const Call *call, gboolean returned) {
    if (call->row != CLEW_NONE)
        return;
    ClewType type = call->type->role == CLEW_ROLE_OF_MULTICAST ? CLEW_READ : CLEW_COLLECTIVE;
    guint32 row = add_row(stream, call, type, &call->message, returned);
    if (row != CLEW_NONE)
        clew_builder_join(stream->builder, row, call->group);
}

static void advance_time(Stream *stream, ClewBytes *body) {
    stream->time = (gint64)(((guint64)stream->time + clew_bytes_number(body)) & G_MAXINT64 >> 2);
}

static void read_enter(Stream *stream, ClewBytes *body) {
    Call *call = call_of_thread(stream);
    const CallType *type = &call_types[clew_bytes_index(body, CLEW_N_CALLS)];
    advance_time(stream, body);
    guint32 site = clew_bytes_index(body, stream->sites->len);
    gboolean names_requests =
        type->role == CLEW_ROLE_OF_COMPLETION || type->role == CLEW_ROLE_OF_RELEASE;
    Message message = !names_requests && type->role < CLEW_ROLE_OF_FINALIZE
                          ? read_message(stream, body)
                          : (Message){0};
    if (body->damaged)
        return;
    *call = (Call){type, stream->time, clew_ids_get(stream->sites, site), message, CLEW_NONE,
                   0,    NULL,         g_array_set_size(call->handles, 0)};
    if (!stream->bundle->has_origin || stream->time < stream->bundle->origin)
        stream->bundle->origin = stream->time;
    stream->bundle->has_origin = TRUE;
    for (guint32 n = names_requests ? clew_bytes_count(body) : 0; n > 0; n--) {
        guint64 handle = read_handle(stream, body);
        g_array_append_val(call->handles, handle);
    }
    if (type->role == CLEW_ROLE_OF_SEND || type->role == CLEW_ROLE_OF_EXCHANGE)
        start_send(stream, call, &message);
    if (type->role == CLEW_ROLE_OF_RECEIVE || type->role == CLEW_ROLE_OF_EXCHANGE)
        post_receive(stream, call,
                     type->role == CLEW_ROLE_OF_RECEIVE ? message : read_message(stream, body));
    if (*type->op)
        start_collective(stream, call);
    if (type->role >= CLEW_ROLE_OF_FINALIZE)
        stream->ending =
            type->role == CLEW_ROLE_OF_ABORT ? "called MPI_Abort" : "cut off in MPI_Finalize";
}

static void read_results(Stream *stream, Call *call, ClewBytes *body) {
    ClewCallRole role = call->type->role;
    if (call->type->starts_request)
        g_queue_push_tail(requests_with(stream, read_handle(stream, body)), call->receive);
    else if (role == CLEW_ROLE_OF_RECEIVE || role == CLEW_ROLE_OF_EXCHANGE)
        complete_receive(stream, call, call->receive, body);
    else if (role == CLEW_ROLE_OF_COMPLETION)
        complete_requests(stream, call, body);
    else if (role == CLEW_ROLE_OF_RELEASE && call->handles->len > 0)
        g_queue_pop_head(requests_with(stream, g_array_index(call->handles, guint64, 0)));
    else if (*call->type->op)
        end_collective(stream, call, TRUE);
    else if (role == CLEW_ROLE_OF_FINALIZE)
        stream->ending = "finished";
}

static void read_leave(Stream *stream, ClewBytes *body) {
    Call *call = call_of_thread(stream);
    advance_time(stream, body);
    gint64 error_code = clew_bytes_signed(body);
    if (!call->type || body->damaged)
        return;
    if (call->row != CLEW_NONE) {
        clew_builder_remove_flags(stream->builder, call->row, CLEW_FLAG_PENDING);
        set_int(stream, CLEW_FIELD_DURATION, call->row, stream->time - call->time);
    }
    if (error_code == 0)
        read_results(stream, call, body);
    else
        clew_builder_add_gap(stream->builder, "calls that returned an error", 1);
    call->type = NULL;
    pair_receives(stream, FALSE);
}

static void add_pending_rows(gpointer thread, gpointer value, gpointer data) {
    Stream *stream = data;
    const Call *call = value;
    stream->thread = GPOINTER_TO_UINT(thread);
    if (!call->type)
        return;
    if (call->receive)
        add_read(stream, call, call->receive, NULL);
    if (*call->type->op)
        end_collective(stream, call, FALSE);
    for (guint i = 0; i < call->handles->len; i++) {
        Receive *receive =
            g_queue_pop_head(requests_with(stream, g_array_index(call->handles, guint64, i)));
        if (receive)
            add_read(stream, call, receive, NULL);
    }
}

static void read_record(Stream *stream, ClewRecord type, ClewBytes *body) {
    if (type == CLEW_RECORD_ENTER)
        read_enter(stream, body);
    else if (type == CLEW_RECORD_LEAVE)
        read_leave(stream, body);
    else if (type == CLEW_RECORD_THREAD)
        stream->thread = clew_bytes_index(body, G_MAXINT32);
    else if (type == CLEW_RECORD_PROCESS)
        read_process(stream, body);
    else if (type == CLEW_RECORD_MODULE)
        clew_sites_read_module(stream->bundle->sites, body);
    else if (type == CLEW_RECORD_SITE)
        clew_ids_add(stream->sites, clew_sites_read_site(stream->bundle->sites, body));
    else if (type == CLEW_RECORD_DATATYPE)
        read_datatype(stream, body);
    else if (type == CLEW_RECORD_COMM)
        read_comm(stream, body);
}

static void read_records(Stream *stream, ClewRecords *records) {
    ClewBytes body = {0};
    clew_sites_begin_stream(stream->bundle->sites);
    for (ClewRecord type;
         !body.damaged && !stream->error && (type = clew_records_next(records, &body));)
        read_record(stream, type, &body);
    clew_builder_add_gap(stream->builder, "streams that are damaged, read up to the damage",
                         body.damaged || records->rest.damaged);
    g_hash_table_foreach(stream->calls, add_pending_rows, stream);
    pair_receives(stream, TRUE);
    clew_builder_process(stream->builder, stream->rank)->ending =
        g_quark_from_static_string(stream->ending);
}

gboolean clew_stream_read(ClewBundleReader *bundle, const char *path, guint32 rank,
                          GError **error) {
    g_auto(ClewRecords) records = {0};
    if (!clew_records_open(&records, path, error))
        return FALSE;
    g_autoptr(GHashTable) calls = g_hash_table_new_full(NULL, NULL, NULL, free_call);
    g_autoptr(GArray) sites = clew_ids_new();
    g_autoptr(GArray) datatypes = g_array_new(FALSE, FALSE, sizeof(Datatype));
    g_autoptr(GArray) comms = g_array_new(FALSE, FALSE, sizeof(Comm));
    g_array_set_clear_func(comms, clear_comm);
    g_autoptr(GHashTable) comm_counts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) requests =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_queue_free);
    Stream stream = {.bundle = bundle,
                     .builder = bundle->builder,
                     .rank = rank,
                     .calls = calls,
                     .sites = sites,
                     .datatypes = datatypes,
                     .comms = comms,
                     .comm_counts = comm_counts,
                     .requests = requests,
                     .ending = "cut off without a record"};
    read_records(&stream, &records);
    if (stream.error)
        g_propagate_error(error, stream.error);
    return !stream.error;
}
