/* The records that only the checks read: misused buffers, those that may lie in a variable or a
 * window, and annotations. */
#include "formats/stream/decoder.h"

static ClewCall read_call(const ClewDecoder *decoder, ClewBytes *body) {
    return clew_call_before(decoder, clew_bytes_number(body), body);
}

static ClewStreamSide read_side(const ClewDecoder *decoder, ClewBytes *body) {
    ClewCall call = read_call(decoder, body);
    guint64 index = clew_bytes_number(body);
    gboolean is_incoming = clew_bytes_index(body, 2) != 0;
    return (ClewStreamSide){body->damaged ? CLEW_NONE
                                          : clew_find_operation(decoder, call, index, is_incoming),
                            is_incoming};
}

void clew_read_misuse(ClewDecoder *decoder, ClewBytes *body) {
    guint64 kind = clew_bytes_number(body);
    if (kind >= CLEW_N_MISUSES)
        return;
    ClewStreamMisuse misuse = {(ClewMisuse)kind, .noticed = CLEW_NONE};
    misuse.other = misuse.side = read_side(decoder, body);
    misuse.size = clew_bytes_number(body);
    if (kind == CLEW_MISUSE_MODIFIED || kind == CLEW_MISUSE_RETURNED)
        misuse.noticed = read_call(decoder, body);
    if (kind == CLEW_MISUSE_RETURNED)
        misuse.depth = clew_bytes_index(body, CLEW_NONE);
    if (kind == CLEW_MISUSE_OVERLAP)
        misuse.other = read_side(decoder, body);
    if (kind == CLEW_MISUSE_OVERLAP || kind == CLEW_MISUSE_UNMAPPED)
        misuse.before[0] = clew_bytes_number(body);
    if (kind == CLEW_MISUSE_OVERLAP)
        misuse.before[1] = clew_bytes_number(body);
    if (kind == CLEW_MISUSE_FREED) {
        misuse.release = clew_bytes_index(body, CLEW_N_RELEASES);
        misuse.caller = clew_bytes_index(body, decoder->n_callers + 1);
        misuse.noticed = body->next < body->end ? read_call(decoder, body) : CLEW_NONE;
    }
    if (kind == CLEW_MISUSE_LOADED || kind == CLEW_MISUSE_STORED) {
        misuse.caller = clew_bytes_index(body, decoder->n_callers + 1);
        misuse.before[0] = clew_bytes_number(body);
    }
    if (!body->damaged && misuse.side.operation != CLEW_NONE &&
        misuse.other.operation != CLEW_NONE &&
        (misuse.noticed != CLEW_NONE ||
         (kind != CLEW_MISUSE_MODIFIED && kind != CLEW_MISUSE_RETURNED)))
        g_array_append_val(decoder->stream->misuses, misuse);
}

void clew_read_variable(ClewDecoder *decoder, ClewBytes *body) {
    ClewStreamVariable variable = {clew_bytes_part(body)};
    variable.side = read_side(decoder, body);
    variable.reach = clew_bytes_number(body);
    variable.numbers = clew_bytes_index(body, CLEW_N_NUMBER_CLASSES);
    variable.width = clew_bytes_number(body);
    variable.is_regular = clew_bytes_number(body) != 0;
    variable.is_offer = clew_bytes_number(body) != 0;
    if (!body->damaged && variable.side.operation != CLEW_NONE)
        g_array_append_val(decoder->stream->variables, variable);
}

void clew_read_local_access(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint64 flags = clew_bytes_number(body);
    ClewStreamLocalAccess local = {{.is_buffer = (flags & CLEW_LOCAL_BUFFER) != 0,
                                    .writes = (flags & CLEW_LOCAL_WRITES) != 0}};
    local.access.window = clew_bytes_index(body, stream->objects->len);
    local.access.footprint.origin = clew_bytes_signed(body);
    local.access.footprint.size = (gint64)(clew_bytes_number(body) & G_MAXINT64);
    local.access.footprint.type_map = clew_bytes_index(body, stream->type_maps->len + 1);
    if (local.access.is_buffer) {
        local.side = read_side(decoder, body);
    } else {
        local.access.start = read_call(decoder, body);
        local.access.stack = clew_bytes_index(body, decoder->n_callers + 1);
    }
    if (!body->damaged && local.side.operation != CLEW_NONE && local.access.start != CLEW_NONE)
        g_array_append_val(stream->local_accesses, local);
}

/* Returns FALSE for parts that repeat a list which was dropped. */
static gboolean find_repeated(const ClewDecoder *decoder, ClewStreamAnnotation *annotation,
                              guint64 distance) {
    ClewBytes values = annotation->values;
    guint64 repeats = (guint64)clew_bytes_signed(&values);
    if (annotation->kind != CLEW_ANNOTATION_PARTS || annotation->n_datatypes > 0 || repeats == 0)
        return TRUE;
    ClewCall listed = clew_call_before(decoder, distance + repeats, &values);
    annotation->repeats = annotation->call - listed;
    return listed < annotation->call;
}

void clew_read_annotation(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint64 kind = clew_bytes_number(body);
    if (kind >= CLEW_N_ANNOTATION_KINDS)
        return;
    guint64 distance = clew_bytes_number(body);
    ClewStreamAnnotation annotation = {(ClewAnnotationKind)kind,
                                       clew_call_before(decoder, distance, body)};
    annotation.object = clew_bytes_index(body, stream->objects->len + 1);
    annotation.caller = clew_bytes_index(body, decoder->n_callers + 1);
    annotation.n_datatypes = clew_bytes_count(body);
    annotation.values = *body;
    for (guint32 i = 0; i < annotation.n_datatypes && !body->damaged; i++)
        clew_bytes_index(body, stream->datatypes->len);
    if (!body->damaged && annotation.call != CLEW_NONE &&
        find_repeated(decoder, &annotation, distance))
        g_array_append_val(stream->annotations, annotation);
}
