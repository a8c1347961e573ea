#include "formats/bundle/annotations.h"

static guint32 add_type_map(ClewTypeMaps *maps, ClewBytes body) {
    ClewTypeMap map = {.size = (gint64)clew_bytes_number(&body)};
    map.extent = clew_bytes_signed(&body);
    map.low = clew_bytes_signed(&body);
    map.high = clew_bytes_signed(&body);
    map.element_size = clew_bytes_number(&body);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ClewByteRuns));
    while (body.next < body.end && !body.damaged) {
        ClewByteRuns runs = {.start = clew_bytes_signed(&body)};
        runs.size = (gint64)clew_bytes_number(&body);
        runs.repeats = (gint64)clew_bytes_number(&body);
        runs.stride = clew_bytes_signed(&body);
        g_array_append_val(all, runs);
    }
    return body.damaged ? 0 : clew_type_maps_add(maps, map, all);
}

GArray *clew_share_type_maps(const ClewBundleReader *bundle, const ClewStream *stream) {
    GArray *numbers = clew_ids_new();
    clew_ids_add(numbers, 0);
    for (guint i = 0; i < stream->type_maps->len; i++) {
        ClewBytes body = g_array_index(stream->type_maps, ClewBytes, i);
        g_autoptr(GBytes) key = g_bytes_new(body.next, (gsize)(body.end - body.next));
        guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(bundle->type_maps, key));
        if (!number) {
            number = add_type_map(&clew_builder_peek(bundle->builder)->type_maps, body);
            g_hash_table_insert(bundle->type_maps, g_bytes_ref(key), GUINT_TO_POINTER(number));
        }
        clew_ids_add(numbers, number);
    }
    return numbers;
}

static void add_annotation(const ClewRankRows *rank, ClewStreamAnnotation own) {
    const ClewRankReader *reader = rank->reader;
    ClewAnnotations *all = &clew_builder_peek(reader->bundle->builder)->annotations;
    ClewAnnotation annotation = {own.kind,
                                 reader->rank,
                                 rank->first_call + own.call,
                                 own.object ? clew_rank_object(reader, own.object - 1)->name : 0,
                                 clew_sites_stack_of(reader->bundle->sites, own.caller),
                                 own.n_datatypes,
                                 .first_value = all->values->len};
    for (; own.values.next < own.values.end; annotation.n_values++) {
        gint64 value = annotation.n_values < own.n_datatypes
                           ? clew_ids_get(reader->signatures, (guint)clew_bytes_number(&own.values))
                           : clew_bytes_signed(&own.values);
        value = own.repeats && annotation.n_values == 0 ? own.repeats : value;
        g_array_append_val(all->values, value);
    }
    g_array_append_val(all->by_kind[own.kind], annotation);
}

ClewCall clew_completing_call(const ClewRankRows *rank, guint32 operation) {
    const ClewStream *stream = rank->reader->stream;
    const ClewOperation *own = &stream->operations.at[operation];
    if (clew_stream_kind(stream, own)->traits & CLEW_TRAIT_ACCESS &&
        operation + 1 < stream->operations.count && own[1].start == own->start)
        own++;
    else if (clew_stream_site(stream, own->start)->role == CLEW_CALL_REMOTE_ACCESS)
        return CLEW_NONE;
    return own->end == CLEW_NONE ? CLEW_NONE : rank->first_call + own->end;
}

/* Returns FALSE for a buffer that MPI has not used. A receive may get less than it has room for. */
static gboolean describe_use(const ClewRankRows *rank, ClewStreamSide side,
                             ClewLocalAccess *access) {
    const ClewStream *stream = rank->reader->stream;
    const ClewOperation *operation = &stream->operations.at[side.operation];
    const ClewOperationKind *kind = clew_stream_kind(stream, operation);
    access->start = operation->start;
    access->end = clew_completing_call(rank, side.operation);
    if (side.is_incoming && (kind->flags == CLEW_READ || kind->flags == CLEW_FILE))
        access->footprint.size = MIN(access->footprint.size, kind->bytes);
    return kind->state == CLEW_OPERATION_DONE && !kind->is_idle;
}

static void add_local_access(const ClewRankRows *rank, const ClewStreamLocalAccess *own) {
    const ClewRankReader *reader = rank->reader;
    ClewLocalAccess access = own->access;
    access.end = CLEW_NONE;
    if (access.is_buffer && !describe_use(rank, own->side, &access))
        return;
    access.pid = reader->rank;
    access.window = clew_rank_object(reader, access.window)->name;
    access.start += rank->first_call;
    access.stack = clew_sites_stack_of(reader->bundle->sites, access.stack);
    access.footprint.type_map = clew_ids_get(reader->type_maps, (guint)access.footprint.type_map);
    g_array_append_val(clew_builder_peek(reader->bundle->builder)->local_accesses, access);
}

static int compare_annotations(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewStreamAnnotation *)a)->call,
                        ((const ClewStreamAnnotation *)b)->call);
}

static int compare_local_accesses(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED) {
    return CLEW_COMPARE(clew_local_position(a), clew_local_position(b));
}

void clew_add_annotations(const ClewRankRows *rank) {
    const ClewStream *stream = rank->reader->stream;
    GArray *locals = clew_builder_peek(rank->reader->bundle->builder)->local_accesses;
    guint first = locals->len;
    g_array_sort(stream->annotations, compare_annotations);
    for (guint i = 0; i < stream->annotations->len; i++)
        add_annotation(rank, g_array_index(stream->annotations, ClewStreamAnnotation, i));
    for (guint i = 0; i < stream->local_accesses->len; i++)
        add_local_access(rank, &g_array_index(stream->local_accesses, ClewStreamLocalAccess, i));
    if (locals->len > first)
        g_qsort_with_data(&g_array_index(locals, ClewLocalAccess, first),
                          (int)(locals->len - first), sizeof(ClewLocalAccess),
                          compare_local_accesses, NULL);
}
