/* The ranks advance in lockstep. Each offers a share, which ends where it would begin to repeat
 * itself, and a family has its turn when the partners of its offers are on offer too. */
#include "infer/rounds.h"

enum { MOST_RESTARTS = 24, MOST_LEADS = 4, PATIENCE = 8, SHARES_PER_PROGRESS_STEP = 1 << 16 };

typedef struct {
    ClewEvent start;
    ClewEvent end;
    /* While a round is being closed. */
    ClewEvent first_end;
    ClewEvent scanned;
    gboolean is_one_sided; /* only Writes or only Reads */
    gint32 unread;         /* messages of the round that wait for its wildcard receives */
} Offer;

typedef struct {
    const ClewHistory *history;
    const ClewCensus *census;
    ClewFamilies *families;
    Offer *offers;
    GArray *waiting[CLEW_MOST_SORTS]; /* by family: the ranks that offer it */
    guint64 offered[CLEW_SORT_WORDS];
    guint32 n_ranks[CLEW_MOST_SORTS];
    gboolean has_wildcards[CLEW_MOST_SORTS];
    guint32
        patience[CLEW_MOST_SORTS]; /* how often a family that has had rounds may yet be blocked */
    guint32 *n_arrived;            /* by instance */
    /* By channel: 0 if it is rare, else how many common ones its rank has in its family. */
    guint32 *n_common;
    ClewEvent *seen_in; /* by channel: one past the start of the last share that had it */

    GArray *unscanned;
} Cutter;

static void cutter_clear(Cutter *cutter) {
    for (guint i = 0; i < CLEW_MOST_SORTS; i++)
        g_clear_pointer(&cutter->waiting[i], g_array_unref);
    g_free(cutter->offers);
    g_free(cutter->n_arrived);
    g_free(cutter->n_common);
    g_free(cutter->seen_in);

    g_array_unref(cutter->unscanned);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cutter, cutter_clear)

static ClewType type_of(const Cutter *cutter, guint32 family) {
    return clew_census_sort(cutter->census, family)->deed.type;
}

static gboolean is_wild(const Cutter *cutter, ClewEvent event) {
    return clew_sort_of(cutter->census, event)->sources_vary;
}

/* `first` and `end` bound the channels of one rank. */
static void weigh_channels(Cutter *cutter, guint first, guint end) {
    const ClewSortChannel *channels = &g_array_index(cutter->census->channels, ClewSortChannel, 0);
    const guint32 *family_of = cutter->families->of_sort;
    guint32 most[CLEW_MOST_SORTS] = {0};
    guint32 n_common[CLEW_MOST_SORTS] = {0};
    for (guint i = first; i < end; i++) {
        guint32 family = family_of[channels[i].sort];
        gboolean wild = clew_census_sort(cutter->census, channels[i].sort)->sources_vary;
        cutter->n_ranks[family] += most[family] == 0;
        cutter->has_wildcards[family] |= wild;
        most[family] = MAX(most[family], wild ? 1 : channels[i].count);
    }
    for (guint i = first; i < end; i++) {
        cutter->n_common[i] = channels[i].count > most[family_of[channels[i].sort]] / 3;
        n_common[family_of[channels[i].sort]] += cutter->n_common[i];
    }
    for (guint i = first; i < end; i++)
        cutter->n_common[i] *= n_common[family_of[channels[i].sort]];
}

/* Where the Reads end that finish an exchange which a collective interrupted; else `start`. */
static ClewEvent end_of_late_reads(const Cutter *cutter, ClewEvent start, ClewEvent limit) {
    const ClewHistory *history = cutter->history;
    ClewEvent event = start;
    if (start == history->first[clew_history_pid(history, start)] ||
        !clew_history_instance(history, start - 1))
        return start;
    for (; event < limit && clew_history_type(history, event) == CLEW_READ &&
           clew_family_of(cutter->families, event) == clew_family_of(cutter->families, start);
         event++) {
        ClewEvent sent = clew_history_other_end(history, event);
        if (sent == CLEW_NONE || sent >= cutter->offers[clew_history_pid(history, sent)].start)
            return start;
    }
    return event;
}

/* Whether a rare event does the same as a later one, from another line. The send that primes a
 * ring before its loop is such a one, and begins a round as those within the loop do. */
static gboolean stands_in_for(const Cutter *cutter, ClewEvent rare, ClewEvent event) {
    const ClewCensus *census = cutter->census;
    const ClewDeed *a = &clew_sort_of(census, rare)->deed;
    const ClewDeed *b = &clew_sort_of(census, event)->deed;
    return cutter->n_common[census->channel_of[rare]] == 0 && a->type == b->type &&
           clew_label_code(a->label) == clew_label_code(b->label) &&
           clew_channel_of(census, rare)->peer == clew_channel_of(census, event)->peer;
}

/* A share ends where its first common channel comes again, once most of the others have come. On
 * a ring of two, a rank does write twice to one neighbour in a round. */
static ClewEvent end_of_share(Cutter *cutter, ClewEvent start, ClewEvent limit) {
    guint32 family = clew_family_of(cutter->families, start);
    gboolean is_free = cutter->families->is_free[family];
    guint32 leader = CLEW_NONE;
    guint32 n_seen = 0;
    guint32 n_leads = 0;
    ClewEvent second_lead = CLEW_NONE;
    ClewEvent event = start;
    if (!is_free && !clew_type_is_message(type_of(cutter, family)))
        return start + 1;
    if (!is_free && end_of_late_reads(cutter, start, limit) > start)
        limit = end_of_late_reads(cutter, start, limit);
    for (; event < limit && clew_family_of(cutter->families, event) == family; event++) {
        guint32 channel = cutter->census->channel_of[event];
        if (is_free)
            continue;
        /* A loop of its own, with few rounds beside another of the same family. */
        if (cutter->n_common[channel] == 0 && event > start + 1 &&
            channel == cutter->census->channel_of[start])
            return event;
        n_seen +=
            cutter->seen_in[channel] != start + 1 &&
            (cutter->n_common[channel] > 0 || clew_channel_of(cutter->census, event)->count > 2);
        cutter->seen_in[channel] = start + 1;
        if (cutter->n_common[channel] == 0)
            continue;
        if (leader != CLEW_NONE && n_seen >= cutter->n_common[channel] &&
            stands_in_for(cutter, start, event))
            return event;
        if (channel == leader) {
            second_lead = MIN(second_lead, event);
            if (2 * n_seen > cutter->n_common[channel])
                return event;
            if (++n_leads == MOST_LEADS)
                return second_lead;
        }
        leader = leader == CLEW_NONE ? channel : leader;
    }
    return event;
}

static void offer_from(Cutter *cutter, guint32 pid, ClewEvent start) {
    const ClewHistory *history = cutter->history;
    cutter->offers[pid] = (Offer){start, start};
    if (start == history->first[pid + 1])
        return;
    guint32 family = clew_family_of(cutter->families, start);
    cutter->offers[pid].end = end_of_share(cutter, start, history->first[pid + 1]);
    if (!cutter->waiting[family])
        cutter->waiting[family] = clew_ids_new();
    clew_ids_add(cutter->waiting[family], pid);
    clew_bits_set(cutter->offered, family);
    if (history->flags[start] & CLEW_FLAG_IN_INSTANCE)
        cutter->n_arrived[history->instance_of_slot[history->link[start]]]++;
}

/* The event on another rank that would have to be on offer with this message, but is not. */
static ClewEvent obstacle_of(const Cutter *cutter, ClewEvent event, guint32 family) {
    ClewEvent partner = clew_history_other_end(cutter->history, event);
    if (partner == CLEW_NONE)
        return CLEW_NONE;
    const Offer *offer = &cutter->offers[clew_history_pid(cutter->history, partner)];
    if (partner < offer->end)
        return CLEW_NONE;
    gboolean any_will_do = cutter->has_wildcards[family] &&
                           (is_wild(cutter, event) || is_wild(cutter, partner)) &&
                           clew_family_of(cutter->families, offer->start) == family;
    return any_will_do ? CLEW_NONE : partner;
}

static gboolean is_full(const Cutter *cutter, guint32 family) {
    return cutter->waiting[family]->len == cutter->n_ranks[family];
}

static gboolean is_ready(const Cutter *cutter, guint32 family) {
    const GArray *ranks = cutter->waiting[family];
    if (clew_type_is_marker(type_of(cutter, family)) && !cutter->families->is_free[family])
        return is_full(cutter, family);
    for (guint i = 0; i < ranks->len; i++) {
        const Offer *offer = &cutter->offers[clew_ids_get(ranks, i)];
        const ClewInstance *instance = clew_history_instance(cutter->history, offer->start);
        if (instance && cutter->n_arrived[instance - cutter->history->instances] <
                            instance->end - instance->first)
            return FALSE;
        for (ClewEvent event = offer->start; !instance && event < offer->end; event++)
            if (obstacle_of(cutter, event, family) != CLEW_NONE)
                return FALSE;
    }
    return TRUE;
}

static guint32 next_offered(const Cutter *cutter, guint32 from) {
    for (; from < cutter->census->sorts->len; from = (from / 64 + 1) * 64)
        if (cutter->offered[from / 64] >> (from % 64))
            return from + clew_lowest_bit(cutter->offered[from / 64] >> (from % 64));
    return CLEW_NONE;
}

#define FOREACH_OFFERED(family, cutter)                                                            \
    for (guint32 family = next_offered(cutter, 0); (family) != CLEW_NONE;                          \
         (family) = next_offered(cutter, (family) + 1))

/* A family that some of its ranks have yet to reach can wait for them. */
static guint32 find_ready(const Cutter *cutter) {
    for (int wants_full = TRUE; wants_full >= FALSE; wants_full--) {
        FOREACH_OFFERED(family, cutter) {
            if (is_full(cutter, family) == wants_full && is_ready(cutter, family))
                return family;
        }
    }
    return CLEW_NONE;
}

static guint32 find_least_bad(const Cutter *cutter) {
    guint32 best = CLEW_NONE;
    guint64 best_score = 0;
    FOREACH_OFFERED(family, cutter) {
        ClewType type = type_of(cutter, family);
        guint64 urgency = clew_type_is_message(type) ? 2 : clew_type_is_marker(type) ? 1 : 0;
        guint64 score = urgency << 32 | cutter->waiting[family]->len;
        if (score > best_score) {
            best = family;
            best_score = score;
        }
    }
    return best;
}

/* Notes the messages between a rank's offer and an obstacle, unless something else is there too. */
static void note_blockers(const Cutter *cutter, ClewEvent obstacle, guint64 *blockers) {
    enum { FURTHEST = 256 };
    ClewEvent start = cutter->offers[clew_history_pid(cutter->history, obstacle)].start;
    ClewEvent end = MIN(obstacle, start + FURTHEST);
    for (ClewEvent event = start; event < end; event++)
        if (!clew_type_is_message(clew_sort_of(cutter->census, event)->deed.type))
            return;
    for (ClewEvent event = start; event < end; event++)
        clew_bits_set(blockers, clew_channel_of(cutter->census, event)->sort);
}

static gboolean join_blockers(Cutter *cutter, guint32 family) {
    const GArray *ranks = cutter->waiting[family];
    guint64 blockers[CLEW_SORT_WORDS] = {0};
    for (guint i = 0; i < ranks->len; i++) {
        const Offer *offer = &cutter->offers[clew_ids_get(ranks, i)];
        for (ClewEvent event = offer->start; event < offer->end; event++) {
            ClewEvent obstacle = obstacle_of(cutter, event, family);
            if (obstacle != CLEW_NONE)
                note_blockers(cutter, obstacle, blockers);
        }
    }
    gboolean joined = FALSE;
    for (guint sort = 0; sort < cutter->census->sorts->len; sort++)
        if (clew_bits_get(blockers, sort))
            joined |= clew_families_join(cutter->families, family, sort);
    return joined;
}

/* Returns whether the rank's next event was of the family. */
static gboolean extend(Cutter *cutter, guint32 pid, guint32 family) {
    Offer *offer = &cutter->offers[pid];
    if (offer->end == cutter->history->first[pid + 1] ||
        clew_family_of(cutter->families, offer->start) != family ||
        clew_family_of(cutter->families, offer->end) != family)
        return FALSE;
    offer->end++;
    return TRUE;
}

/* Returns by how many events other offers grew to hold the partner. */
static guint32 draw_in_partner(Cutter *cutter, ClewEvent event, guint32 family) {
    ClewEvent partner = clew_history_other_end(cutter->history, event);
    if (is_wild(cutter, event)) {
        cutter->offers[clew_history_pid(cutter->history, event)].unread--;
        return 0;
    }
    if (partner == CLEW_NONE)
        return 0;
    guint32 pid = clew_history_pid(cutter->history, partner);
    Offer *offer = &cutter->offers[pid];
    ClewEvent end = offer->end;
    if (offer->start == end || clew_family_of(cutter->families, offer->start) != family)
        return 0;
    offer->unread += is_wild(cutter, partner);
    while (offer->is_one_sided && !is_wild(cutter, partner) && offer->end <= partner &&
           extend(cutter, pid, family))
        continue;
    if (offer->end > end || offer->unread > 0)
        clew_ids_add(cutter->unscanned, pid);
    return offer->end - end;
}

/* A rank that only writes or only reads cannot tell by itself how much makes a round, so its offer
 * grows until it holds the partners of the others. If that goes on and on, the offers stay as they
 * were. */
static void close_round(Cutter *cutter, guint32 family) {
    const GArray *ranks = cutter->waiting[family];
    GArray *unscanned = g_array_append_vals(cutter->unscanned, ranks->data, ranks->len);
    gint64 room = 0;
    for (guint i = 0; i < ranks->len; i++) {
        Offer *offer = &cutter->offers[clew_ids_get(ranks, i)];
        *offer = (Offer){offer->start, offer->end, offer->end, offer->start, TRUE};
        for (ClewEvent event = offer->start; event < offer->end; event++)
            offer->is_one_sided &= clew_history_type(cutter->history, event) ==
                                   clew_history_type(cutter->history, offer->start);
        room += 3 * (gint64)(offer->end - offer->start);
    }
    while (unscanned->len > 0 && room >= 0) {
        guint32 pid = clew_ids_get(unscanned, unscanned->len - 1);
        Offer *offer = &cutter->offers[pid];
        g_array_set_size(unscanned, unscanned->len - 1);
        while (room >= 0 &&
               (offer->scanned < offer->end || (offer->unread > 0 && extend(cutter, pid, family))))
            room -= draw_in_partner(cutter, offer->scanned++, family);
    }
    for (guint i = 0; room < 0 && i < ranks->len; i++)
        cutter->offers[clew_ids_get(ranks, i)].end =
            cutter->offers[clew_ids_get(ranks, i)].first_end;
    g_array_set_size(unscanned, 0);
}

static void take_round(Cutter *cutter, guint32 family, ClewRounds *rounds) {
    GArray *ranks = cutter->waiting[family];
    ClewRound round = {family, rounds->shares->len, rounds->shares->len + ranks->len};
    g_array_append_val(rounds->rounds, round);
    g_array_set_size(rounds->shares, round.end);
    for (guint i = 0; i < ranks->len; i++) {
        const Offer *offer = &cutter->offers[clew_ids_get(ranks, i)];
        g_array_index(rounds->shares, ClewShare, round.first + i) =
            (ClewShare){clew_ids_get(ranks, i), offer->start, offer->end};
    }
    g_array_set_size(ranks, 0);
    clew_bits_unset(cutter->offered, family);
    for (guint32 i = round.first; i < round.end; i++)
        offer_from(cutter, clew_share_at(rounds, i)->pid, clew_share_at(rounds, i)->end);
}

static void cutter_init(Cutter *cutter, ClewFamilies *families) {
    const ClewHistory *history = families->census->history;
    const GArray *channels = families->census->channels;
    *cutter = (Cutter){history,
                       families->census,
                       families,
                       g_new0(Offer, history->n_procs + 1),
                       .n_arrived = g_new0(guint32, history->n_instances + 1),
                       .n_common = g_new0(guint32, channels->len + 1),
                       .seen_in = g_new0(ClewEvent, channels->len + 1),

                       .unscanned = clew_ids_new()};

    for (guint first = 0, end = 0; first < channels->len; first = end) {
        while (end < channels->len && g_array_index(channels, ClewSortChannel, end).pid ==
                                          g_array_index(channels, ClewSortChannel, first).pid)
            end++;
        weigh_channels(cutter, first, end);
    }
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        offer_from(cutter, pid, history->first[pid]);
}

/* Returns FALSE if it joined families, so that the cutting must start again, or on an error. */
static gboolean try_cutting(ClewRounds *rounds, ClewFamilies *families, gboolean may_join,
                            const ClewProgress *progress, GError **error) {
    g_auto(Cutter) cutter;
    cutter_init(&cutter, families);
    for (guint next_step = 0; next_offered(&cutter, 0) != CLEW_NONE;) {
        guint32 family = find_ready(&cutter);
        if (family != CLEW_NONE)
            cutter.patience[family] = PATIENCE;
        gboolean is_closed = family != CLEW_NONE && !cutter.has_wildcards[family];
        if (family == CLEW_NONE && may_join) {
            FOREACH_OFFERED(blocked, &cutter) {
                if (cutter.patience[blocked] > 0)
                    cutter.patience[blocked]--;
                else if (join_blockers(&cutter, blocked))
                    return FALSE;
            }
        }
        family = family == CLEW_NONE ? find_least_bad(&cutter) : family;
        if (!is_closed && !families->is_free[family] &&
            clew_type_is_message(type_of(&cutter, family)))
            close_round(&cutter, family);
        take_round(&cutter, family, rounds);
        if (rounds->shares->len < next_step)
            continue;
        next_step += SHARES_PER_PROGRESS_STEP;
        if (!clew_progress_step(progress, "Finding phases", -1, error))
            return FALSE;
    }
    return TRUE;
}

gboolean clew_rounds_cut(ClewRounds *rounds, ClewFamilies *families, const ClewProgress *progress,
                         GError **error) {
    GError *failure = NULL;
    for (guint n_restarts = 0; !failure; n_restarts++) {
        clew_rounds_clear(rounds);
        *rounds = (ClewRounds){g_array_new(FALSE, FALSE, sizeof(ClewRound)),
                               g_array_new(FALSE, FALSE, sizeof(ClewShare))};
        if (try_cutting(rounds, families, n_restarts < MOST_RESTARTS, progress, &failure))
            return TRUE;
    }
    g_propagate_error(error, failure);
    return FALSE;
}

void clew_rounds_clear(ClewRounds *rounds) {
    g_clear_pointer(&rounds->rounds, g_array_unref);
    g_clear_pointer(&rounds->shares, g_array_unref);
}
