/* The rules for the values of a term. */
#include "infer/model-private.h"

#include <string.h>

/* Sizes and tags are held to a stricter rule than peers, since more events vote on them. */
enum { FEWEST_WITH_ODD_VALUE = 8, EVENTS_PER_ODD_VALUE = 50, EVENTS_PER_ODD_CHANNEL = 16 };

/* A counter of so many rounds may skip twice, and each skip takes two from the lead. */
enum { LONG_COUNTER = 10, LEAD_LOST_TO_SKIPS = 4 };

ClewTerm clew_term_of(const ClewModel *model, ClewEvent example) {
    const ClewSort *sort = clew_sort_of(model->census, example);
    ClewTerm term = {.sort = sort, sort->deed, example};
    clew_bits_set(term.sorts, clew_channel_of(model->census, example)->sort);
    return term;
}

static gboolean are_few(const ClewModel *model, guint32 n_odd, guint32 count) {
    return n_odd == 0 || (model->is_tolerant && count >= FEWEST_WITH_ODD_VALUE &&
                          n_odd <= MAX(1, count / EVENTS_PER_ODD_VALUE));
}

static gint64 size_at(const ClewModel *model, ClewEvent event) {
    return clew_history_integer(model->history, CLEW_FIELD_BYTES, event);
}

static void fit_size(const ClewModel *model, ClewTerm *term, const GArray *events) {
    ClewMajority size = {0};
    guint32 n_unlike_all = 0;
    guint32 n_unlike_channel = 0;
    for (guint i = 0; i < events->len; i++)
        clew_majority_vote(&size, size_at(model, clew_ids_get(events, i)));
    for (guint i = 0; size.lead < events->len && i < events->len &&
                      (n_unlike_all <= events->len / EVENTS_PER_ODD_CHANNEL + 1 ||
                       are_few(model, n_unlike_channel, events->len));
         i++) {
        ClewEvent event = clew_ids_get(events, i);
        n_unlike_all += size_at(model, event) != size.value;
        n_unlike_channel +=
            size_at(model, event) != clew_channel_of(model->census, event)->size.value;
    }
    gboolean follows_channel = are_few(model, n_unlike_channel, events->len);
    if (are_few(model, n_unlike_all, events->len) ||
        (follows_channel && n_unlike_all <= events->len / EVENTS_PER_ODD_CHANNEL)) {
        term->size_kind = size.value == CLEW_NO_SIZE ? CLEW_SIZE_VARIES : CLEW_SIZE_CONSTANT;
        term->deed.size = size.value;
        term->has_odd_values |= n_unlike_all > 0;
    } else if (follows_channel) {
        term->size_kind = CLEW_SIZE_BY_CHANNEL;
        term->has_odd_values |= n_unlike_channel > 0;
    }
}

static void fit_root(const ClewModel *model, ClewTerm *term, const GArray *events) {
    ClewMajority root = {0};
    guint32 n_odd = 0;
    for (guint i = 0; i < events->len; i++)
        clew_majority_vote(&root, clew_deed_of(model->history, clew_ids_get(events, i)).peer);
    for (guint i = 0; root.lead < events->len && i < events->len; i++)
        n_odd += clew_deed_of(model->history, clew_ids_get(events, i)).peer != root.value;
    if (are_few(model, n_odd, events->len)) {
        term->deed.peer = (guint32)root.value;
        term->has_odd_values |= n_odd > 0;
    }
}

/* One routine often reduces in several ways, so only a lone odd event is an exception. */
static void fit_reduction(const ClewModel *model, ClewTerm *term, const GArray *events) {
    ClewMajority reduction = {0};
    for (guint i = 0; i < events->len; i++)
        clew_majority_vote(&reduction,
                           clew_deed_of(model->history, clew_ids_get(events, i)).reduction);
    guint32 n_odd = (events->len - reduction.lead + 1) / 2;
    if (n_odd <= 1 && are_few(model, n_odd, events->len)) {
        term->deed.reduction = (guint32)reduction.value;
        term->has_odd_values |= n_odd > 0;
    }
}

ClewValue clew_term_label(const ClewTerm *term, guint32 pid, guint32 peer) {
    if (term->tag_kind == CLEW_TAG_PID)
        return clew_int(pid);
    if (term->tag_kind == CLEW_TAG_PLAIN || peer == CLEW_NONE)
        return term->deed.label;
    return clew_int(
        term->tag_kind == CLEW_TAG_PEER ? peer : g_bit_storage(pid ^ peer) - 1 + term->tag_offset);
}

static gboolean tags_follow(const ClewModel *model, ClewTerm *term, const GArray *events) {
    guint32 n_odd = 0;
    for (guint i = 0; i < events->len && are_few(model, n_odd, events->len); i++) {
        ClewEvent event = clew_ids_get(events, i);
        ClewDeed deed = clew_deed_of(model->history, event);
        ClewValue due = clew_term_label(term, clew_history_pid(model->history, event), deed.peer);
        if (deed.label.kind != CLEW_INT || due.kind != CLEW_INT ||
            (term->tag_kind == CLEW_TAG_BIT &&
             (ABS(deed.label.integer / 2) > G_MAXINT32 ||
              clew_count_bits(clew_history_pid(model->history, event) ^ deed.peer) != 1)))
            return FALSE;
        if (term->tag_kind == CLEW_TAG_BIT && i == 0)
            term->tag_offset = deed.label.integer - due.integer;
        else
            n_odd += deed.label.integer != due.integer;
    }
    term->has_odd_values |= n_odd > 0 && are_few(model, n_odd, events->len);
    return are_few(model, n_odd, events->len);
}

static void fit_tag(const ClewModel *model, ClewTerm *term, const GArray *events) {
    for (term->tag_kind = CLEW_TAG_PID; term->tag_kind <= CLEW_TAG_BIT; term->tag_kind++)
        if (events->len > 2 && tags_follow(model, term, events))
            return;
    term->tag_kind = CLEW_TAG_PLAIN;
}

static gint64 tag_at(const ClewModel *model, ClewEvent event) {
    ClewValue tag = clew_history_get(model->history, CLEW_FIELD_TAG, event);
    return tag.kind == CLEW_INT && ABS(tag.integer / 2) < G_MAXINT32 ? tag.integer : 0;
}

/* Sets `values` to the usual one of each round, and returns how many events have another. */
static guint32 count_odd_in_rounds(const ClewModel *model, const GArray *events, const GArray *ends,
                                   gint64 (*value_at)(const ClewModel *, ClewEvent),
                                   gint64 *values) {
    guint32 n_odd = 0;
    for (guint32 round = 0, first = 0; round < ends->len; first = clew_ids_get(ends, round++)) {
        ClewMajority usual = {0};
        for (guint i = first; i < clew_ids_get(ends, round); i++)
            clew_majority_vote(&usual, value_at(model, clew_ids_get(events, i)));
        for (guint i = first;
             usual.lead < clew_ids_get(ends, round) - first && i < clew_ids_get(ends, round); i++)
            n_odd += value_at(model, clew_ids_get(events, i)) != usual.value;
        values[round] = usual.value;
    }
    return n_odd;
}

static void fit_counter(const ClewModel *model, ClewTerm *term, const GArray *events,
                        const GArray *ends, gint64 *tags) {
    ClewMajority step = {0};
    ClewMajority offset = {0};
    guint32 n_odd = count_odd_in_rounds(model, events, ends, tag_at, tags);
    if (!are_few(model, n_odd, events->len))
        return;
    for (guint i = 1; i < ends->len; i++)
        clew_majority_vote(&step, tags[i] - tags[i - 1]);
    if (step.value == 0 || ABS(step.value) > G_MAXINT16)
        return;
    for (guint i = 0; i < ends->len; i++)
        clew_majority_vote(&offset, tags[i] - i * step.value);
    if (offset.lead + (ends->len >= LONG_COUNTER ? LEAD_LOST_TO_SKIPS : 0) >= ends->len) {
        term->tag_step = step.value;
        term->tag_offset = offset.value;
        term->has_odd_values |= n_odd > 0 || offset.lead < ends->len;
    }
}

static void fit_rounds(const ClewModel *model, ClewTerm *term, const GArray *events,
                       const GArray *ends) {
    g_autofree gint64 *values = g_new0(gint64, ends->len);
    if (term->size_kind == CLEW_SIZE_VARIES && size_at(model, term->example) != CLEW_NO_SIZE &&
        events->len >= 3 * ends->len) {
        guint32 n_odd = count_odd_in_rounds(model, events, ends, size_at, values);
        term->size_kind =
            are_few(model, n_odd, events->len) ? CLEW_SIZE_BY_ROUND : CLEW_SIZE_VARIES;
        term->has_odd_values |= n_odd > 0 && term->size_kind == CLEW_SIZE_BY_ROUND;
    }
    if (clew_type_is_message(term->deed.type) && term->deed.label.kind == CLEW_NIL &&
        term->tag_kind == CLEW_TAG_PLAIN && ends->len >= 3)
        fit_counter(model, term, events, ends, values);
}

void clew_term_fit_values(const ClewModel *model, ClewTerm *term, const GArray *events,
                          const GArray *ends) {
    if (events->len == 0)
        return;
    memset(term->sorts, 0, sizeof term->sorts);
    for (guint i = 0; i < events->len; i++)
        clew_bits_set(term->sorts, clew_channel_of(model->census, clew_ids_get(events, i))->sort);
    term->example = clew_ids_get(events, 0);
    term->deed.site = clew_sort_of(model->census, term->example)->deed.site;
    if (clew_type_is_marker(term->deed.type))
        return;
    fit_size(model, term, events);
    if (term->deed.type == CLEW_COLLECTIVE)
        fit_reduction(model, term, events);
    if (!clew_type_is_message(term->deed.type))
        fit_root(model, term, events);
    else if (term->deed.label.kind == CLEW_NIL)
        fit_tag(model, term, events);
    if (ends)
        fit_rounds(model, term, events, ends);
}
