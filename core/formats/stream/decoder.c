/* The one interpreter of streams. */
#include "formats/stream/decoder.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"

gpointer clew_stream_grow(ClewStream *stream, gpointer at, guint32 *capacity, gsize element_size) {
    enum { WORTH_A_LOOK = 1 << 24 };
    guint32 more = *capacity / 2 + 16;
    guint64 size = (guint64)more * element_size;
    if (!stream->error && *capacity > CLEW_MAX_EVENTS)
        clew_fail(&stream->error, CLEW_ERROR_LIMIT, "%s: more than the limit of %d events",
                  stream->path, CLEW_MAX_EVENTS);
    if (!stream->error && size > WORTH_A_LOOK)
        clew_check_memory(2 * size, &stream->error, "%s: " CLEW_TOO_BIG ": after %u calls",
                          stream->path, stream->calls.count);
    *capacity += stream->error ? 16 : more;
    return clew_resize_large(at, *capacity, element_size);
}

static GArray *new_array(gsize element_size) {
    return g_array_new(FALSE, TRUE, (guint)element_size);
}

static void release_handles(gpointer call) {
    g_clear_pointer(&((ClewOpenCall *)call)->many_handles, g_array_unref);
}

static void free_thread(gpointer data) {
    ClewStreamThread *thread = data;
    for (guint32 i = 0; i < thread->open.count; i++)
        release_handles(&thread->open.at[i]);
    g_free(thread->open.at);
    g_array_unref(thread->polls);
    g_free(thread);
}

static int compare_threads(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED) {
    return CLEW_COMPARE(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

static void turn_to_thread(ClewDecoder *decoder, guint32 number) {
    decoder->thread = g_tree_lookup(decoder->threads, GUINT_TO_POINTER(number));
    if (decoder->thread)
        return;
    decoder->thread = g_new(ClewStreamThread, 1);
    *decoder->thread = (ClewStreamThread){number, .polls = new_array(sizeof(ClewOpenCall))};
    g_array_set_clear_func(decoder->thread->polls, release_handles);
    g_tree_insert(decoder->threads, GUINT_TO_POINTER(number), decoder->thread);
}

static void read_overhead(const ClewDecoder *decoder, ClewBytes *body) {
    decoder->thread->overhead = clew_stream_clock_span(&decoder->clock, clew_bytes_number(body));
}

static void read_threading(ClewDecoder *decoder, ClewBytes *body) {
    guint64 level = clew_bytes_number(body);
    decoder->thread_level = MAX(decoder->thread_level, level);
    decoder->mpi_threads = decoder->mpi_threads ? decoder->mpi_threads : clew_ids_new();
    while (body->next < body->end)
        clew_ids_add(decoder->mpi_threads, (guint32)clew_bytes_number(body));
}

static void keep_for_later(ClewDecoder *decoder, ClewRecord type, ClewBytes body) {
    ClewLaterRecord record = {type, decoder->thread->number, body};
    decoder->n_modules += type == CLEW_RECORD_MODULE;
    decoder->n_callers += type == CLEW_RECORD_CALLER || type == CLEW_RECORD_SCRIPT_CALLER;
    decoder->n_contexts += type == CLEW_RECORD_CONTEXT;
    g_array_append_val(decoder->stream->later, record);
}

static void read_record_for_checks(ClewDecoder *decoder, ClewRecord type, ClewBytes *body) {
    if (type == CLEW_RECORD_MISUSE)
        clew_read_misuse(decoder, body);
    else if (type == CLEW_RECORD_VARIABLE)
        clew_read_variable(decoder, body);
    else if (type == CLEW_RECORD_ANNOTATION)
        clew_read_annotation(decoder, body);
    else if (type == CLEW_RECORD_TYPE_MAP)
        g_array_append_vals(decoder->stream->type_maps, body, 1);
    else
        clew_read_local_access(decoder, body);
}

static void read_rare_record(ClewDecoder *decoder, ClewRecord type, ClewBytes *body) {
    ClewStreamEnding *ending = &decoder->stream->ending;
    switch (type) {
    case CLEW_RECORD_THREAD:
        turn_to_thread(decoder, clew_bytes_index(body, G_MAXINT32));
        if (body->next < body->end)
            decoder->thread->kernel_id = (guint32)clew_bytes_number(body);
        break;
    case CLEW_RECORD_THREADING:
        read_threading(decoder, body);
        break;
    case CLEW_RECORD_WITHIN:
        decoder->thread->context = clew_bytes_index(body, decoder->n_contexts + 1);
        break;
    case CLEW_RECORD_CLOCK:
        clew_stream_clock_set(&decoder->clock, body);
        break;
    case CLEW_RECORD_SITE:
        clew_read_site(decoder, body);
        break;
    case CLEW_RECORD_DATATYPE:
        clew_read_datatype(decoder, body);
        break;
    case CLEW_RECORD_COMM:
        clew_read_object(decoder, body);
        break;
    case CLEW_RECORD_FAULT:
        ending->fault.holder = GUINT32_TO_LE(clew_bytes_index(body, decoder->n_modules + 1));
        ending->fault.offset = GUINT64_TO_LE(clew_bytes_number(body));
        break;
    case CLEW_RECORD_EXCEPTION:
        ending->exception = *body;
        ending->n_calls_before_exception = decoder->stream->calls.count;
        break;
    case CLEW_RECORD_GAP:
        keep_for_later(decoder, type, *body);
        G_GNUC_FALLTHROUGH;
    case CLEW_RECORD_SKIP ... CLEW_RECORD_ARRAY:
        clew_read_abridging_record(decoder, type, body);
        break;
    case CLEW_RECORD_OVERHEAD:
        read_overhead(decoder, body);
        break;
    case CLEW_RECORD_MISUSE:
    case CLEW_RECORD_VARIABLE ... CLEW_RECORD_LOCAL_ACCESS:
        read_record_for_checks(decoder, type, body);
        break;
    case CLEW_RECORD_CALLBACKS_DONE:
        ending->ran_callbacks = TRUE;
        break;
    case CLEW_RECORD_MODULE:
    case CLEW_RECORD_CALLER ... CLEW_RECORD_SCRIPT_CALLER:
    case CLEW_RECORD_FRAME_BEGIN ... CLEW_RECORD_TALLIES:
    case CLEW_RECORD_ROUTINE_ENTRY ... CLEW_RECORD_ROUTINE_EXIT:
        keep_for_later(decoder, type, *body);
        break;
    default: /* a later Clew may add records that can be done without */
        break;
    }
}

/* Returns FALSE at damage. A replay needs every call, so for that the stream ends at a gap. */
static gboolean read_records(ClewDecoder *decoder, ClewRecords *records) {
    ClewBytes body = {0};
    for (ClewRecord type;
         !body.damaged && (type = clew_read_calls(decoder, &records->rest, &body));) {
        if (type == CLEW_RECORD_SKIP && decoder->stream->arguments) {
            records->header.stop = CLEW_STOP_CUT;
            return TRUE;
        }
        read_rare_record(decoder, type, &body);
    }
    /* A running rank's file may have grown beyond what was read. */
    return !body.damaged && (!records->rest.damaged || clew_records_may_grow(records));
}

static ClewStreamProcess read_process(ClewRecords *records) {
    ClewBytes body;
    if (clew_records_next(records, &body) != CLEW_RECORD_PROCESS)
        return (ClewStreamProcess){0};
    ClewStreamProcess process = {.rank = clew_bytes_number(&body)};
    process.n_procs = clew_bytes_index(&body, CLEW_MAX_PROCESSES + 1);
    clew_bytes_number(&body); /* the process id */
    process.clock = clew_bytes_number(&body);
    process.calendar_offset = clew_bytes_signed(&body);
    process.host = clew_bytes_quark(&body);
    clew_bytes_part(&body); /* the working folder */
    process.is_read = !body.damaged && process.rank < process.n_procs;
    process.command = clew_bytes_part(&body);
    return process;
}

static ClewDecoder new_decoder(ClewStream *stream, const ClewRecords *records) {
    ClewDecoder decoder = {stream,
                           records->header.version,
                           records->plain.data + records->n_seen,
                           .prepared = clew_ids_new(),
                           .skips = new_array(sizeof(ClewSkip)),
                           .first_abridged = CLEW_NONE,
                           .threads = g_tree_new_full(compare_threads, NULL, NULL, free_thread),
                           .stacks =
                               g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                           .requests = g_array_set_size(new_array(sizeof(ClewRequest)), 1),
                           .newest = g_array_set_size(new_array(sizeof(guint32)), 1),
                           .patterns = new_array(sizeof(ClewOperationKind)),
                           .lanes = clew_channel_set_new(),
                           .probes = new_array(sizeof(ClewProbeResult))};
    turn_to_thread(&decoder, 0);
    return decoder;
}

static void clear_decoder(ClewDecoder *decoder) {
    for (int i = 0; i < CLEW_N_REQUEST_ARRAYS; i++)
        g_clear_pointer(&decoder->arrays[i], g_array_unref);
    g_array_unref(decoder->prepared);
    g_array_unref(decoder->skips);
    g_tree_unref(decoder->threads);
    g_clear_pointer(&decoder->mpi_threads, g_array_unref);
    g_hash_table_unref(decoder->stacks);
    g_array_unref(decoder->requests);
    g_array_unref(decoder->newest);
    g_array_unref(decoder->patterns);
    g_hash_table_unref(decoder->lanes);
    g_array_unref(decoder->probes);
    g_free(decoder->sharers.at);
    g_free(decoder->ends.at);
    g_free(decoder->detours.at);
}

static void clear_small_parts(ClewStream *stream) {
    GArray *arrays[] = {
        stream->sites,          stream->stacks,       stream->datatypes,   stream->objects,
        stream->runs,           stream->later,        stream->extras,      stream->hidden,
        stream->misuses,        stream->variables,    stream->annotations, stream->type_maps,
        stream->local_accesses, stream->abridgements, stream->turns,       stream->totals};
    for (gsize i = 0; stream->sites && i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    ClewColumn *columns[] = {&stream->threads,        &stream->outcomes, &stream->misses,
                             &stream->long_durations, &stream->overlaps, &stream->filled_buffer_of,
                             &stream->offsets};
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        clew_column_clear(columns[i]);
    g_clear_pointer(&stream->arguments, clew_arguments_free);
    g_clear_error(&stream->error);
}

static void reset(ClewStream *stream, gboolean with_arguments) {
    static const ClewExtra nothing = {-1, CLEW_NONE, .made = CLEW_NONE, .probe = CLEW_NONE};
    clear_small_parts(stream);
    *stream = (ClewStream){
        .path = stream->path,
        .sites = new_array(sizeof(ClewSite)),
        .stacks = new_array(sizeof(ClewStreamStack)),
        .datatypes = new_array(sizeof(ClewDatatype)),
        .objects = new_array(sizeof(ClewStreamObject)),
        .runs = new_array(sizeof(ClewRankRun)),
        .later = new_array(sizeof(ClewLaterRecord)),
        .misuses = new_array(sizeof(ClewStreamMisuse)),
        .variables = new_array(sizeof(ClewStreamVariable)),
        .annotations = new_array(sizeof(ClewStreamAnnotation)),
        .type_maps = new_array(sizeof(ClewBytes)),
        .local_accesses = new_array(sizeof(ClewStreamLocalAccess)),
        .abridgements = new_array(sizeof(ClewAbridgement)),
        .turns = new_array(sizeof(ClewStreamTurns)),
        .totals = new_array(sizeof(ClewDroppedTotals)),
        .first_event = CLEW_LATEST_TIME,
        .calls = stream->calls,
        .operations = stream->operations,
        .kinds = stream->kinds,
        .extras = g_array_append_vals(new_array(sizeof nothing), &nothing, 1),
        .buffers = {stream->buffers.at, 0, stream->buffers.capacity},
        .filled_buffers = {stream->filled_buffers.at, 0, stream->filled_buffers.capacity},
        .events = stream->events,
        .hidden = new_array(sizeof(ClewChannel)),
        .arguments = with_arguments ? clew_arguments_new() : NULL,
        .ending = {.abort = CLEW_NONE, .flawed = CLEW_NONE}};
    stream->calls.count = stream->operations.count = stream->kinds.count = stream->events.count = 0;
    *CLEW_APPEND(stream, stream->kinds) = (ClewOperationKind){0}; /* it stands for none */
}

void clew_stream_decode(ClewStream *stream, ClewRecords *records, gboolean with_arguments) {
    reset(stream, with_arguments);
    stream->start = records->rest.next;
    stream->process = read_process(records);
    if (!stream->process.is_read)
        return;
    ClewDecoder decoder = new_decoder(stream, records);
    stream->is_damaged = !read_records(&decoder, records);
    stream->is_whole = !stream->is_damaged && records->header.stop == CLEW_STOP_NONE;
    if (!stream->error) {
        clew_find_pending(&decoder, records);
        clew_order_events(&decoder);
        clew_find_ambiguous_matches(stream);
    }
    clear_decoder(&decoder);
}

void clew_stream_clear(ClewStream *stream) {
    clear_small_parts(stream);
    g_free(stream->calls.at);
    g_free(stream->operations.at);
    g_free(stream->kinds.at);
    g_free(stream->buffers.at);
    g_free(stream->filled_buffers.at);
    g_free(stream->events.at);
    *stream = (ClewStream){0};
}
