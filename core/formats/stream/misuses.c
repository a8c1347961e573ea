/* The records of misused buffers, and of those that may lie in a variable. */
#include "formats/stream/decoder.h"

static ClewCall read_call(const ClewStream *stream, ClewBytes *body) {
    return stream->calls.count - 1 - clew_bytes_index(body, stream->calls.count);
}

static ClewStreamSide read_side(const ClewDecoder *decoder, ClewBytes *body) {
    ClewCall call = read_call(decoder->stream, body);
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
        misuse.noticed = read_call(decoder->stream, body);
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
    }
    if (!body->damaged && misuse.side.operation != CLEW_NONE && misuse.other.operation != CLEW_NONE)
        g_array_append_val(decoder->stream->misuses, misuse);
}

void clew_read_variable(ClewDecoder *decoder, ClewBytes *body) {
    ClewStreamVariable variable = {clew_bytes_part(body)};
    variable.side = read_side(decoder, body);
    variable.reach = clew_bytes_number(body);
    variable.numbers = clew_bytes_index(body, CLEW_N_NUMBER_CLASSES);
    variable.width = clew_bytes_number(body);
    variable.is_regular = clew_bytes_number(body) != 0;
    if (!body->damaged && variable.side.operation != CLEW_NONE)
        g_array_append_val(decoder->stream->variables, variable);
}
