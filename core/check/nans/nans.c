/* not-a-number: where NaN first left a rank, and how it spread. */
#include "check/context.h"
#include "check/nans/outbreaks.h"
#include "history/details/contents.h"
#include "history/one-sided/direction.h"

/* What the findings are told apart by. */
enum { SOURCE, FILL, STRAY };

enum { MOST_WARNINGS = 8 };

typedef struct {
    const ClewHistory *history;
    ClewWords *words;
    ClewDraft *draft;
    const ClewNanPlaces *places;
    gboolean is_followed;
} Telling;

/* The call that was handed the buffer, which for a request is not the one that waited. */
static ClewCallSite start_of(const ClewHistory *history, ClewEvent row) {
    ClewCall call = clew_history_start_call(history, row);
    return call == CLEW_NONE ? clew_history_call_site(history, row)
                             : *clew_call_site(&history->calls, call);
}

static const char *call_of(const Telling *telling, ClewEvent row) {
    ClewCallSite from = start_of(telling->history, row);
    return from.call ? clew_words_call_site(telling->words, from)
                     : clew_words_call(telling->words, row);
}

static ClewEvent source_row(const ClewOutbreak *outbreak) {
    return clew_buffer_row(outbreak->source->buffer);
}

static const char *count_nans(const Telling *telling, ClewBuffer buffer) {
    return clew_words_format(telling->words, "%" G_GINT64_FORMAT " NaN",
                             clew_buffer_code(telling->history, CLEW_FIELD_NANS, buffer));
}

/* Where the root changes, a rank also comes by a multicast as one of its receivers. */
static guint32 iteration_of(const ClewHistory *history, const ClewNanOnset *source) {
    ClewEvent row = clew_buffer_row(source->buffer);
    guint32 count = (guint32)MIN(
        source->iteration + clew_history_count_dropped_like(history, row, TRUE), G_MAXINT32);
    if (clew_history_type(history, row) != CLEW_MULTICAST ||
        clew_history_start_call(history, row) == CLEW_NONE)
        return count;
    guint32 site = clew_start_site(history, row);
    for (ClewEvent other = history->first[clew_history_pid(history, row)]; other < row; other++)
        count += clew_history_type(history, other) == CLEW_READ &&
                 clew_start_site(history, other) == site;
    return count;
}

static void say_source(const Telling *telling, const ClewNanOnset *source) {
    const ClewHistory *history = telling->history;
    ClewEvent row = clew_buffer_row(source->buffer);
    gboolean is_got = clew_buffer_is_got(source->buffer);
    gint64 peer = clew_history_integer(history, CLEW_FIELD_PEER, row);
    gboolean has_peer = peer >= 0 && (clew_history_type(history, row) <= CLEW_READ ||
                                      clew_history_is_remote_access(history, row));
    const char *partner = has_peer ? clew_words_format(telling->words, " %s rank %" G_GINT64_FORMAT,
                                                       is_got ? "from" : "to", peer)
                                   : "";
    guint32 iteration = iteration_of(history, source);
    const char *when = iteration || source->n_earlier
                           ? clew_words_format(telling->words, "in iteration %u, ", iteration)
                           : "";
    clew_draft_say(telling->draft, "%srank %u %s %s%s in %s", when, clew_history_pid(history, row),
                   is_got     ? "got"
                   : has_peer ? "sent"
                              : "gave",
                   count_nans(telling, source->buffer), partner, call_of(telling, row));
    if (*when)
        clew_ids_add(telling->draft->finding->iterations, iteration);
    const char *times = clew_words_count(telling->words, source->n_earlier, "time");
    if (source->n_earlier == 0)
        clew_draft_say(telling->draft, "it had passed no data through that call before");
    else if (source->has_fill)
        clew_draft_say(telling->draft,
                       "the %s before, that call had carried only its usual fill values", times);
    else
        clew_draft_say(telling->draft, "the %s before, that call had carried numbers", times);
}

/* Whether the trace cannot see floating-point numbers in what a row got. */
static gboolean is_opaque(const ClewHistory *history, ClewEvent row) {
    static const char *const types[] = {"MPI_BYTE", "MPI_PACKED", "MPI_CHAR", NULL};
    const char *type = clew_history_text(history, CLEW_FIELD_DATATYPE, row);
    return !clew_history_sends(history, row) &&
           clew_history_direction(history, row) != CLEW_OUTWARD && type &&
           g_strv_contains(types, type) &&
           clew_history_integer(history, CLEW_FIELD_BYTES, row) >= (gint64)sizeof(float);
}

/* What a rank got since the source's place last carried numbers: the latest row of each sort. */
typedef struct {
    ClewEvent nan; /* this one at any time */
    ClewEvent stray;
    ClewEvent opaque;
    ClewEvent infinity;
} Inputs;

static Inputs find_inputs(const Telling *telling, const ClewNanOnset *source) {
    const ClewHistory *history = telling->history;
    guint32 pid = clew_history_pid(history, clew_buffer_row(source->buffer));
    Inputs inputs = {CLEW_NONE, CLEW_NONE, CLEW_NONE, CLEW_NONE};
    for (ClewEvent row = history->first[pid], end = clew_events_before(history, source->buffer);
         row < end; row++) {
        if (clew_history_got_code(history, CLEW_FIELD_NANS, row) > 0)
            inputs.nan = row;
        if (source->previous != CLEW_NONE && row < source->previous)
            continue;
        if (telling->places->kinds[clew_got_buffer(row)] == CLEW_NAN_STRAY)
            inputs.stray = row;
        if (is_opaque(history, row))
            inputs.opaque = row;
        if (clew_history_got_code(history, CLEW_FIELD_INFINITIES, row) > 0)
            inputs.infinity = row;
    }
    return inputs;
}

/* Returns whether the rank seems to have made it. */
static gboolean say_maker(const Telling *telling, const ClewNanOnset *source) {
    const ClewHistory *history = telling->history;
    guint32 pid = clew_history_pid(history, clew_buffer_row(source->buffer));
    Inputs inputs = find_inputs(telling, source);
    ClewEvent sender =
        inputs.stray == CLEW_NONE ? CLEW_NONE : clew_sender_of(history, inputs.stray);
    /* No pass with numbers shows that what it had received does no harm. */
    gboolean may_be_received = inputs.nan != CLEW_NONE && source->n_earlier == 0;
    if (sender != CLEW_NONE)
        clew_draft_say(telling->draft,
                       "rank %u made it, or took it from what rank %u had just sent in %s, where "
                       "NaN comes and goes",
                       pid, clew_history_pid(history, sender), call_of(telling, sender));
    else if (may_be_received)
        clew_draft_say(telling->draft,
                       "it may stem from the NaN that rank %u had received, last in %s, as from "
                       "memory that was never set",
                       pid, call_of(telling, inputs.nan));
    else if (inputs.nan != CLEW_NONE)
        clew_draft_say(telling->draft,
                       "rank %u had received NaN, last in %s, but no new one, so it probably made "
                       "this one itself",
                       pid, call_of(telling, inputs.nan));
    else if (inputs.opaque != CLEW_NONE)
        clew_draft_say(telling->draft,
                       "rank %u made it itself, unless it came as plain bytes in %s", pid,
                       call_of(telling, inputs.opaque));
    else
        clew_draft_say(telling->draft, "rank %u had received no NaN, so it made this one itself",
                       pid);
    if (inputs.infinity != CLEW_NONE)
        clew_draft_say(telling->draft, "it had just received an infinity, in %s",
                       call_of(telling, inputs.infinity));
    return !may_be_received;
}

/* Nobody was seen to give the NaN that the source got. */
static void blame_givers(const Telling *telling, ClewEvent row) {
    const ClewHistory *history = telling->history;
    const ClewInstance *instance = clew_history_instance(history, row);
    ClewEvent sender = clew_sender_of(history, row);
    if (sender != CLEW_NONE) {
        clew_draft_add_event(telling->draft, sender, CLEW_CULPRIT);
        clew_draft_say(telling->draft, "it came from %s, where the trace shows no NaN",
                       call_of(telling, sender));
        return;
    }
    guint32 target = clew_history_target(history, row);
    if (target != CLEW_NONE) {
        clew_draft_add_rank(telling->draft, target, CLEW_CULPRIT);
        clew_draft_say(telling->draft,
                       "it lay in the window of rank %u, which had received no new NaN", target);
        return;
    }
    if (clew_history_type(history, row) == CLEW_FILE) {
        clew_draft_say(telling->draft,
                       "it lay in the file, and the trace shows no rank that wrote it");
        return;
    }
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint32 slot = instance ? instance->first : 0; instance && slot < instance->end; slot++) {
        ClewEvent member = history->members[slot];
        if (clew_history_gave_code(history, CLEW_FIELD_INFINITIES, member) <= 0)
            continue;
        clew_ids_add(ranks, clew_history_pid(history, member));
        clew_draft_add_event(telling->draft, member, CLEW_CULPRIT);
    }
    if (ranks->len > 0)
        clew_draft_say(telling->draft, "no rank gave it a NaN, but %s gave infinities",
                       clew_words_ranks(telling->words, ranks));
    else
        clew_draft_say(telling->draft, "the trace shows no rank that gave it");
}

/* For all the outbreaks of one finding together. */
static void say_spread(const Telling *telling, const GPtrArray *outbreaks) {
    const ClewHistory *history = telling->history;
    g_autoptr(GArray) ranks = clew_ids_new();
    ClewEvent reduction = CLEW_NONE;
    for (guint i = 0; i < outbreaks->len; i++) {
        const ClewOutbreak *outbreak = outbreaks->pdata[i];
        reduction = reduction == CLEW_NONE ? outbreak->reduction : reduction;
        for (guint k = 0; k < outbreak->arrivals->len; k++) {
            ClewBuffer arrival = clew_ids_get(outbreak->arrivals, k);
            clew_ids_add(ranks, clew_rank_reached(history, arrival));
            clew_draft_add_event(telling->draft, clew_buffer_row(arrival), CLEW_WITNESS);
        }
    }
    const ClewOutbreak *first = outbreaks->pdata[0];
    if (first->arrivals->len > 0) {
        ClewBuffer arrival = clew_ids_get(first->arrivals, 0);
        const char *rest =
            ranks->len == 1
                ? ""
                : clew_words_format(telling->words, ", and spread to %s in all: %s",
                                    clew_words_count(telling->words, ranks->len, "rank"),
                                    clew_words_ranks(telling->words, ranks));
        clew_draft_say(telling->draft, "it reached rank %u in %s%s",
                       clew_rank_reached(history, arrival),
                       call_of(telling, clew_buffer_row(arrival)), rest);
    } else if (outbreaks->len == 1 && !telling->is_followed) {
        clew_draft_say(telling->draft, "it reached no other rank");
    }
    if (reduction != CLEW_NONE && reduction != source_row(first))
        clew_draft_say(telling->draft, "it first entered a reduction on rank %u, in %s",
                       clew_history_pid(history, reduction), call_of(telling, reduction));
}

static void add_source(const Telling *telling, ClewEvent row, ClewBlame blame) {
    clew_draft_add_site(telling->draft, clew_history_pid(telling->history, row),
                        start_of(telling->history, row));
    clew_draft_add_event(telling->draft, row, blame);
}

static void tell_outbreaks(const Telling *telling, const GPtrArray *outbreaks,
                           gboolean are_at_once) {
    const ClewOutbreak *first = outbreaks->pdata[0];
    gboolean is_got = clew_buffer_is_got(first->source->buffer);
    telling->draft->hides_count = TRUE;
    say_source(telling, first->source);
    const char *likewise = "got one too,";
    if (is_got)
        blame_givers(telling, source_row(first));
    else
        likewise = say_maker(telling, first->source) ? "independently made one" : "had one too,";
    g_autoptr(GArray) others = clew_ids_new();
    for (guint i = 0; i < outbreaks->len; i++) {
        ClewEvent row = source_row(outbreaks->pdata[i]);
        add_source(telling, row, is_got ? CLEW_WITNESS : CLEW_CULPRIT);
        if (i > 0)
            clew_ids_add(others, clew_history_pid(telling->history, row));
    }
    if (others->len > 0)
        clew_draft_say(telling->draft, "%s %s %s", clew_words_ranks(telling->words, others),
                       likewise, are_at_once ? "in the same iteration" : "then or later");
    say_spread(telling, outbreaks);
}

static gboolean reduces_numbers_after(const ClewHistory *history, ClewEvent row) {
    for (ClewEvent end = history->first[clew_history_pid(history, row) + 1]; ++row < end;)
        if (clew_history_gave_code(history, CLEW_FIELD_NANS, row) == 0 &&
            clew_is_reduction(history, row))
            return TRUE;
    return FALSE;
}

/* It is sent again and again, and those that get it go on with numbers. */
static gboolean is_unused(const ClewHistory *history, const ClewOutbreak *outbreak) {
    ClewEvent row = source_row(outbreak);
    ClewEvent receive = clew_history_other_end(history, row);
    return outbreak->witness->is_static && outbreak->reduction == CLEW_NONE &&
           !outbreak->has_moved_on &&
           reduces_numbers_after(history, receive == CLEW_NONE ? row : receive);
}

static void note(ClewCheckContext *context, guint32 sort, const GArray *buffers,
                 const char *words) {
    for (guint i = 0; i < buffers->len; i++) {
        ClewEvent row = clew_buffer_row(clew_ids_get(buffers, i));
        Telling telling = {
            context->history, &context->words,
            clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_NOT_A_NUMBER, {sort}})};
        telling.draft->finding->severity = CLEW_SEVERITY_NOTE;
        telling.draft->hides_count = TRUE;
        if (clew_draft_is_new(telling.draft))
            clew_draft_say(telling.draft, "in %s on rank %u, %s", call_of(&telling, row),
                           clew_history_pid(context->history, row), words);
        add_source(&telling, row, CLEW_CULPRIT);
        clew_draft_add_call(telling.draft, row);
    }
}

static gboolean begin_together(const ClewOutbreak *a, const ClewOutbreak *b) {
    return a->source->iteration == b->source->iteration &&
           clew_buffer_is_got(a->source->buffer) == clew_buffer_is_got(b->source->buffer);
}

/* Sources of one iteration are one finding. So are all that come after the first few. */
static void warn(ClewCheckContext *context, const ClewNanPlaces *places,
                 const GPtrArray *outbreaks) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < outbreaks->len; i++) {
        guint k = 0;
        while (k < MIN(groups->len, MOST_WARNINGS - 1) &&
               !begin_together(g_ptr_array_index((GPtrArray *)groups->pdata[k], 0),
                               outbreaks->pdata[i]))
            k++;
        if (k == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[k], outbreaks->pdata[i]);
    }
    for (guint k = 0; k < groups->len; k++) {
        Telling telling = {context->history, &context->words,
                           clew_drafts_open(context->drafts,
                                            (ClewLikeness){CLEW_FINDING_NOT_A_NUMBER, {SOURCE, k}}),
                           places, context->is_followed};
        telling.draft->finding->count = ((const GPtrArray *)groups->pdata[k])->len;
        tell_outbreaks(&telling, groups->pdata[k], k < MOST_WARNINGS - 1);
    }
}

static gboolean follows_gap(const ClewHistory *history, const ClewOutbreak *outbreak) {
    ClewEvent previous = outbreak->source->previous;
    return clew_history_may_hide_order(
        history, previous == CLEW_NONE ? source_row(outbreak) : previous, source_row(outbreak));
}

/* Once NaN has come out of a gap, any later one may follow from it. Returns whether it has. */
static gboolean warn_of_gap(ClewCheckContext *context, const ClewNanPlaces *places,
                            GPtrArray *outbreaks) {
    guint n_before = 0;
    while (n_before < outbreaks->len && !follows_gap(context->history, outbreaks->pdata[n_before]))
        n_before++;
    if (n_before == outbreaks->len)
        return FALSE;
    const ClewOutbreak *first = outbreaks->pdata[n_before];
    g_ptr_array_set_size(outbreaks, (gint)n_before);
    warn(context, places, outbreaks);
    if (n_before > 0)
        return TRUE;
    Telling telling = {
        context->history, &context->words,
        clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_NOT_A_NUMBER, {SOURCE}}),
        places};
    add_source(&telling, source_row(first), CLEW_WITNESS);
    clew_draft_say(telling.draft,
                   "NaN arose in the calls that the trace lacks, so its source is not known");
    clew_draft_say(telling.draft, "after them, rank %u is the first to carry it, in %s",
                   clew_history_pid(context->history, source_row(first)),
                   call_of(&telling, source_row(first)));
    return TRUE;
}

void clew_check_nans(ClewCheckContext *context) {
    /* In a later part, any NaN may follow from it. */
    g_autoptr(ClewNanPlaces) places =
        context->so_far->has_nan_source ? NULL : clew_nan_places_new(context->history);
    if (!places)
        return;
    g_auto(ClewOutbreaks) outbreaks = clew_outbreaks_find(context->history, places);
    g_autoptr(GPtrArray) harmful = g_ptr_array_new();
    for (guint i = 0; i < outbreaks.all->len; i++) {
        ClewOutbreak *outbreak = outbreaks.all->pdata[i];
        if (is_unused(context->history, outbreak))
            clew_ids_add(outbreaks.strays, outbreak->source->buffer);
        else
            g_ptr_array_add(harmful, outbreak);
    }
    context->so_far->has_nan_source = harmful->len > 0;
    if (!warn_of_gap(context, places, harmful))
        warn(context, places, harmful);
    note(context, STRAY, outbreaks.strays,
         "NaN turns up but is not seen to do harm, as in the unused part of a buffer");
    note(context, FILL, outbreaks.fills, "NaN was there from the start, as a fill value would be");
}
