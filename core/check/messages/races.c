/* Wildcard receives that another rank's message could have matched.
 *
 * Such a rival went to a later receive or to none, and was not sent because of this one. Going
 * through a rank's receives backwards keeps, for each tag, the rivals that are earliest in logical
 * time. Mostly that time alone shows that they cannot follow the receive. The rest needs searches,
 * which are rationed. */
#include "base/containers/hash.h"
#include "check/context.h"
#include "history/order/order.h"

#include <string.h>

enum { NEAREST_TRIED = 32, SPARE_SEARCH_STEPS = 5000000 };

typedef struct {
    gint64 comm;
    gint64 tag; /* CLEW_NIL_CODE for any */
} Envelope;

typedef struct {
    Envelope envelope;
    ClewEvent earliest[2]; /* from different ranks */
} Rivals;

typedef struct {
    ClewCheckContext *context;
    const ClewHistory *history;
    ClewOrder *order;
    gint64 budget;
    GHashTable *rivals;
    GArray *later;       /* the sends of the receives after the one at hand, the nearest last */
    GArray *known_sites; /* of the rank's races */
} Search;

static guint hash_envelope(gconstpointer key) {
    const Envelope *envelope = key;
    return (guint)clew_hash_mix((guint64)envelope->comm, (guint64)envelope->tag);
}

static gboolean equal_envelopes(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(Envelope)) == 0;
}

static gboolean takes_any_source(const ClewHistory *history, ClewEvent event) {
    const ClewAttributes *attributes = clew_history_attributes(history, event);
    return attributes ? (attributes->traits & CLEW_TRAIT_ANY_SOURCE) != 0
                      : clew_history_code(history, CLEW_FIELD_WILDCARD, event) == 1;
}

static Envelope envelope_of(const ClewHistory *history, ClewEvent event, gboolean any_tag) {
    return (Envelope){clew_history_code(history, CLEW_FIELD_COMM, event),
                      any_tag ? CLEW_NIL_CODE : clew_history_code(history, CLEW_FIELD_TAG, event)};
}

static gboolean is_earlier(const ClewHistory *history, ClewEvent send, ClewEvent other) {
    return other == CLEW_NONE || history->logical[send] <= history->logical[other];
}

static void add_rival(const Search *search, ClewEvent send) {
    const ClewHistory *history = search->history;
    clew_ids_add(search->later, send);
    for (int any_tag = 0; any_tag < 2; any_tag++) {
        Rivals fresh = {envelope_of(history, send, any_tag), {send, CLEW_NONE}};
        Rivals *rivals = g_hash_table_lookup(search->rivals, &fresh);
        if (!rivals) {
            g_hash_table_add(search->rivals, g_memdup2(&fresh, sizeof fresh));
            continue;
        }
        ClewEvent *earliest = rivals->earliest;
        gboolean is_other_rank =
            clew_history_pid(history, send) != clew_history_pid(history, earliest[0]);
        if (is_earlier(history, send, earliest[0])) {
            earliest[1] = is_other_rank ? earliest[0] : earliest[1];
            earliest[0] = send;
        } else if (is_other_rank && is_earlier(history, send, earliest[1])) {
            earliest[1] = send;
        }
    }
}

static gboolean may_be_sent_before(Search *search, ClewEvent rival, ClewEvent receive) {
    const ClewHistory *history = search->history;
    gint64 distance = (gint64)history->logical[rival] - history->logical[receive];
    if (distance <= 0 || search->budget <= 0)
        return distance <= 0;
    search->budget -= MIN(distance * history->n_procs, history->n_events);
    /* Arrays of one event each, which the search only reads. */
    GArray from = {(char *)&receive, 1};
    GArray to = {(char *)&rival, 1};
    return !(clew_order_relate(search->order, &from, &to) & CLEW_PRECEDES);
}

static ClewEvent find_rival(Search *search, ClewEvent receive) {
    const ClewHistory *history = search->history;
    gboolean any_tag = clew_history_has_trait(history, receive, CLEW_TRAIT_ANY_TAG);
    Envelope wanted = envelope_of(history, history->link[receive], any_tag);
    guint32 winner = clew_history_pid(history, history->link[receive]);
    const Rivals *rivals = g_hash_table_lookup(search->rivals, &wanted);
    ClewEvent earliest =
        rivals ? rivals->earliest[clew_history_pid(history, rivals->earliest[0]) == winner]
               : CLEW_NONE;
    if (earliest == CLEW_NONE || is_earlier(history, earliest, receive))
        return earliest;
    if (search->budget <= 0 ||
        clew_ids_contain(search->known_sites, clew_history_location(history, receive)))
        return CLEW_NONE;
    if (may_be_sent_before(search, earliest, receive))
        return earliest;
    for (guint i = 1; i <= MIN(search->later->len, NEAREST_TRIED); i++) {
        ClewEvent rival = clew_ids_get(search->later, search->later->len - i);
        Envelope envelope = envelope_of(history, rival, any_tag);
        if (rival != earliest && clew_history_pid(history, rival) != winner &&
            equal_envelopes(&envelope, &wanted) && may_be_sent_before(search, rival, receive))
            return rival;
    }
    return CLEW_NONE;
}

static void report_race(const Search *search, ClewEvent receive, ClewEvent rival) {
    const ClewHistory *history = search->history;
    ClewWords *words = &search->context->words;
    ClewEvent send = history->link[receive];
    ClewQuark site = clew_history_location(history, receive);
    ClewDraft *draft = clew_drafts_open(search->context->drafts,
                                        (ClewLikeness){CLEW_FINDING_MESSAGE_RACE, {site}});
    clew_draft_add_event(draft, receive, CLEW_CULPRIT);
    clew_draft_add_event(draft, send, CLEW_WITNESS);
    clew_draft_add_event(draft, rival, CLEW_WITNESS);
    if (!clew_draft_is_new(draft))
        return;
    draft->is_lower_bound = TRUE;
    clew_draft_say(draft, "rank %u takes a message from any rank in %s",
                   clew_history_pid(history, receive), clew_words_call(words, receive));
    clew_draft_say(draft, "it got rank %u's, from %s, but could have got rank %u's, from %s",
                   clew_history_pid(history, send), clew_words_call(words, send),
                   clew_history_pid(history, rival), clew_words_call(words, rival));
}

static int compare_starts(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_start_number(history, *(const ClewEvent *)a),
                        clew_history_start_number(history, *(const ClewEvent *)b));
}

/* In posting order. Empty if none takes any source. */
static GArray *list_receives(const ClewHistory *history, guint32 pid) {
    GArray *receives = clew_ids_new();
    ClewEvent end = history->first[pid + 1];
    ClewEvent event = history->first[pid];
    while (event < end && !takes_any_source(history, event))
        event++;
    gboolean is_sorted = TRUE;
    for (event = event < end ? history->first[pid] : end; event < end; event++) {
        if (clew_history_type(history, event) != CLEW_READ ||
            clew_history_other_end(history, event) == CLEW_NONE ||
            history->flags[event] & CLEW_FLAG_UNCERTAIN)
            continue;
        is_sorted =
            is_sorted && (receives->len == 0 ||
                          compare_starts(&g_array_index(receives, ClewEvent, receives->len - 1),
                                         &event, (gpointer)history) <= 0);
        clew_ids_add(receives, event);
    }
    if (!is_sorted)
        g_array_sort_with_data(receives, compare_starts, (gpointer)history);
    return receives;
}

static void check_receives(Search *search, const GArray *receives) {
    const ClewHistory *history = search->history;
    g_autoptr(GArray) races = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    for (guint i = receives->len; i-- > 0;) {
        ClewEvent receive = clew_ids_get(receives, i);
        ClewQuark site = clew_history_location(history, receive);
        ClewEdge race = {
            takes_any_source(history, receive) ? find_rival(search, receive) : CLEW_NONE, receive};
        if (race.from != CLEW_NONE && !clew_history_may_hide_order(history, race.from, receive)) {
            g_array_append_val(races, race);
            if (!clew_ids_contain(search->known_sites, site))
                clew_ids_add(search->known_sites, site);
        }
        add_rival(search, history->link[receive]);
    }
    for (guint i = races->len; i-- > 0;)
        report_race(search, g_array_index(races, ClewEdge, i).to,
                    g_array_index(races, ClewEdge, i).from);
}

static int compare_destinations(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(clew_history_code(history, CLEW_FIELD_PEER, *(const ClewEvent *)a),
                        clew_history_code(history, CLEW_FIELD_PEER, *(const ClewEvent *)b));
}

void clew_check_races(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    g_autoptr(ClewOrder) order = clew_order_new(history);
    g_autoptr(GHashTable) rivals =
        g_hash_table_new_full(hash_envelope, equal_envelopes, g_free, NULL);
    g_autoptr(GArray) later = clew_ids_new();
    g_autoptr(GArray) sites = clew_ids_new();
    g_autoptr(GArray) unread = g_array_copy(context->loose_ends->unread);
    Search search = {context, history, order, (gint64)history->n_events + SPARE_SEARCH_STEPS,
                     rivals,  later,   sites};
    g_array_sort_with_data(unread, compare_destinations, (gpointer)history);
    guint next = 0;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_autoptr(GArray) receives = list_receives(history, pid);
        g_hash_table_remove_all(rivals);
        g_array_set_size(later, 0);
        g_array_set_size(sites, 0);
        for (; next < unread->len &&
               clew_history_code(history, CLEW_FIELD_PEER, clew_ids_get(unread, next)) <= pid;
             next++) {
            ClewEvent send = clew_ids_get(unread, next);
            if (receives->len > 0 && clew_history_code(history, CLEW_FIELD_PEER, send) == pid &&
                !(history->flags[send] & CLEW_FLAG_UNCERTAIN))
                add_rival(&search, send);
        }
        check_receives(&search, receives);
    }
}
