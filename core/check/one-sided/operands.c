/* Holds a remote access against its target's window, and against its own buffer. */
#include "check/one-sided/survey.h"

/* Returns NULL unless it is the first of its kind. */
static ClewDraft *open_for(const ClewSurvey *survey, ClewDiagnosticKind kind, ClewEvent row) {
    ClewDraft *draft = clew_drafts_open(
        survey->context->drafts,
        (ClewLikeness){kind, {clew_history_location(survey->history, row), 0, CLEW_NONE}});
    clew_draft_add_event(draft, row, CLEW_CULPRIT);
    return clew_draft_is_new(draft) ? draft : NULL;
}

/* As with a message, the side that takes the data may have room to spare. */
static void check_origin(const ClewSurvey *survey, ClewEvent row, const ClewAttributes *own,
                         gint64 bytes) {
    const ClewHistory *history = survey->history;
    if (own->received_bytes < 0 ||
        (own->received_bytes == bytes && own->received_signature == own->signature))
        return;
    ClewWords *words = &survey->context->words;
    const ClewFunction *function =
        clew_call_function(&history->calls, clew_history_start_call(history, row));
    ClewSignatureClash clash =
        clew_signatures_compare(history->signatures, own->received_signature, own->signature);
    gboolean is_cut = (function->reads && !function->writes && bytes > own->received_bytes) ||
                      (!function->reads && own->received_bytes > bytes);
    gboolean clashes = clash.offset < (guint64)MIN(bytes, own->received_bytes);
    ClewDraft *draft =
        clashes || is_cut
            ? open_for(survey, clashes ? CLEW_FINDING_TYPE_MISMATCH : CLEW_FINDING_TRUNCATION, row)
            : NULL;
    if (!draft)
        return;
    clew_draft_say(draft, "rank %u gives %s %s at the origin, but %s at the target",
                   clew_history_pid(history, row), clew_words_call(words, row),
                   clashes ? clew_quark_text(clash.types[0])
                           : clew_words_count(words, (guint64)own->received_bytes, "byte"),
                   clashes ? clew_quark_text(clash.types[1])
                           : clew_words_count(words, (guint64)bytes, "byte"));
    if (clashes && clash.offset > 0)
        clew_draft_say(draft, "the datatypes agree for the first %s",
                       clew_words_count(words, clash.offset, "byte"));
}

static int compare_to_range(gconstpointer byte, gconstpointer range) {
    const ClewByteRange *own = range;
    return (*(const gint64 *)byte >= own->end) - (*(const gint64 *)byte < own->start);
}

/* A datatype may join several attached blocks, so only its first and last byte are looked at. The
 * attachment may lie beyond the trace of a rank. */
static gboolean is_within(const ClewHistory *history, const ClewWindowPart *part,
                          ClewByteRange bounds) {
    if (!(part->traits & CLEW_WINDOW_DYNAMIC))
        return bounds.start >= 0 && bounds.end <= part->size;
    const GArray *attached = part->attached;
    const gint64 ends[] = {bounds.start, bounds.end - 1};
    for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
        if (!attached || !bsearch(&ends[i], attached->data, attached->len, sizeof(ClewByteRange),
                                  compare_to_range))
            return clew_rank_state(history, part->key.source) == CLEW_RANK_UNKNOWN ||
                   clew_history_lacks_calls(history, part->key.source);
    return TRUE;
}

static void report_place(const ClewSurvey *survey, ClewEvent row, const ClewWindowPart *part,
                         const ClewByteRange *bounds) {
    const ClewHistory *history = survey->history;
    ClewDraft *draft = open_for(survey, CLEW_FINDING_INVALID_ARGUMENT, row);
    if (!draft)
        return;
    ClewWords *words = draft->words;
    if (part->traits & CLEW_WINDOW_SYMMETRIC) {
        clew_draft_say(draft, "rank %u gave %s memory on rank %u that is not all symmetric",
                       clew_history_pid(history, row), clew_words_call(words, row),
                       part->key.source);
        clew_draft_say(draft, "it has to lie in static data or in a block from shmem_malloc");
        return;
    }
    ClewCallSite made = *clew_call_site(&history->calls, part->made);
    clew_draft_add_rank(draft, part->key.source, CLEW_WITNESS);
    clew_draft_add_site(draft, part->key.source, made);
    clew_draft_say(draft, "rank %u gave %s a place outside the window of rank %u",
                   clew_history_pid(history, row), clew_words_call(words, row), part->key.source);
    if (part->traits & CLEW_WINDOW_DYNAMIC) {
        clew_draft_say(draft, "that rank has attached no memory there");
        return;
    }
    if (bounds)
        clew_draft_say(draft,
                       "with the displacement %" G_GINT64_FORMAT " and a unit of %s, the data lies "
                       "in bytes %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                       clew_history_integer(history, CLEW_FIELD_OFFSET, row),
                       clew_words_count(words, (guint64)part->unit, "byte"), bounds->start,
                       bounds->end - 1);
    clew_draft_say(draft, "that window, from %s, has %s", clew_words_call_site(words, made),
                   clew_words_count(words, (guint64)part->size, "byte"));
}

gboolean clew_check_operands(const ClewSurvey *survey, ClewEvent row, const ClewFunction *function,
                             const ClewWindowPart *part, ClewFootprint *footprint) {
    const ClewHistory *history = survey->history;
    const ClewAttributes *own = clew_history_attributes(history, row);
    gint64 bytes = clew_history_integer(history, CLEW_FIELD_BYTES, row);
    gint64 place = clew_history_integer(history, CLEW_FIELD_OFFSET, row);
    if (!own || bytes < 0 || place == CLEW_NIL_CODE)
        return FALSE;
    check_origin(survey, row, own, bytes);
    gboolean is_put = !function->reads;
    *footprint = (ClewFootprint){
        0, is_put && own->received_bytes >= 0 ? MIN(bytes, own->received_bytes) : bytes, 0,
        own->type_map};
    if (!part || footprint->size == 0 || !own->type_map)
        return FALSE;
    ClewByteRange bounds;
    gboolean is_known = !__builtin_mul_overflow(place, part->unit, &footprint->origin) &&
                        clew_footprint_bounds(&history->type_maps, footprint, &bounds);
    if (is_known && is_within(history, part, bounds))
        return TRUE;
    report_place(survey, row, part, is_known ? &bounds : NULL);
    return FALSE;
}
