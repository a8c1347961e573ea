#include "formats/parts/sieve.h"

#include "base/containers/hash.h"
#include "history/attributes.h"
#include "history/comm-index.h"
#include "history/dropped.h"
#include "history/identities.h"

enum { MOST_PINNED = 1024 }; /* calls of one rank */

struct ClewSieve {
    const ClewMeeting *meeting;
    GHashTable *sorts; /* hashes of those that it has pinned */
};

ClewSieve *clew_sieve_new(const ClewMeeting *meeting) {
    return g_memdup2(&(ClewSieve){meeting, g_hash_table_new(NULL, NULL)}, sizeof(ClewSieve));
}

void clew_sieve_free(ClewSieve *sieve) {
    g_hash_table_unref(sieve->sorts);
    g_free(sieve);
}

static gboolean is_new_sort(const ClewSieve *sieve, const guint64 *traits, gsize count) {
    guint64 sort = 0;
    for (gsize i = 0; i < count; i++)
        sort = clew_hash_mix(sort, traits[i]);
    return g_hash_table_add(sieve->sorts, GSIZE_TO_POINTER(sort));
}

static void pin(const ClewSieve *sieve, const ClewHistory *part, ClewEvent row) {
    guint32 pid = clew_history_pid(part, row);
    ClewTape *tape = clew_reel_tape(sieve->meeting->reel, pid);
    tape->pinned = tape->pinned ? tape->pinned : clew_ids_new();
    if (tape->pinned->len < MOST_PINNED)
        clew_ids_add(tape->pinned, clew_history_start_call(part, row) - part->calls.first[pid]);
}

static inline gboolean agree(const ClewHistory *part, ClewEvent receive, const guint64 *signatures,
                             guint64 sent_signature, gint64 sent_bytes) {
    const ClewAttributes *attributes = clew_history_attributes(part, receive);
    guint64 wanted = attributes ? signatures[attributes->signature] : 0;
    gint64 capacity = clew_history_code(part, CLEW_FIELD_CAPACITY, receive);
    return (wanted == sent_signature || !wanted || !sent_signature || sent_bytes == 0) &&
           (capacity < 0 || sent_bytes <= capacity);
}

static int compare_receives(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewMessageEnd *)a)->row, ((const ClewMessageEnd *)b)->row);
}

/* Their sends, in the order of the receives, which no number of processes changes. */
static GArray *list_doubtful_messages(const ClewMeeting *meeting, const ClewHistory *part) {
    GArray *sends = g_array_new(FALSE, FALSE, sizeof(ClewMessageEnd));
    for (ClewEvent row = 0; row < part->n_events; row++) {
        ClewEvent send = clew_history_other_end(part, row);
        if (send == CLEW_NONE || clew_history_type(part, row) != CLEW_READ)
            continue;
        const ClewAttributes *sent = clew_history_attributes(part, send);
        if (agree(part, row, meeting->signatures, sent ? meeting->signatures[sent->signature] : 0,
                  clew_history_code(part, CLEW_FIELD_BYTES, send)))
            continue;
        ClewMessageEnd end = clew_meeting_describe(meeting, part, send);
        end.row = row;
        g_array_append_val(sends, end);
    }
    for (guint i = 0; i < meeting->told->len; i++)
        CLEW_FOREACH_IN_PARCEL(const ClewMessageEnd, end, meeting->told->pdata[i])
    if (clew_history_type(part, end->row) == CLEW_READ &&
        !agree(part, end->row, meeting->signatures, end->signature, end->bytes))
        g_array_append_vals(sends, end, 1);
    g_array_sort(sends, compare_receives);
    return sends;
}

/* A struct may agree with another type for its first bytes only, so the size is part of a sort. */
static gboolean sift_messages(const ClewSieve *sieve, const ClewHistory *part, GError **error) {
    const ClewMeeting *meeting = sieve->meeting;
    g_autoptr(GArray) sends = list_doubtful_messages(meeting, part);
    g_autoptr(GPtrArray) wanted = clew_parcels_new(meeting->exchange);
    for (guint i = 0; i < sends->len; i++) {
        const ClewMessageEnd *send = &g_array_index(sends, ClewMessageEnd, i);
        ClewMessageEnd receive = clew_meeting_describe(meeting, part, send->row);
        guint64 traits[] = {clew_history_pid(part, send->row),
                            send->site,
                            receive.site,
                            send->signature,
                            receive.signature,
                            g_bit_storage((gulong)send->bytes),
                            send->bytes > clew_history_code(part, CLEW_FIELD_CAPACITY, send->row)};
        if (!is_new_sort(sieve, traits, G_N_ELEMENTS(traits)))
            continue;
        pin(sieve, part, send->row);
        clew_parcels_add(wanted, send->process, &send->own_row, sizeof send->own_row);
    }
    if (!clew_exchange_parcels(meeting->exchange, wanted, error))
        return FALSE;
    for (guint i = 0; i < wanted->len; i++)
        CLEW_FOREACH_IN_PARCEL(const ClewEvent, send, wanted->pdata[i])
    pin(sieve, part, *send);
    return TRUE;
}

typedef struct {
    guint64 least;
    guint64 most;
} Range;

/* What the members of a collective have given it. */
typedef struct {
    ClewExchangeKey key;
    guint64 n_heard;
    guint64 n_members;
    guint64 sort; /* a sum over the members, of their places and terms */
    Range terms;  /* hashes of the operation, root, reduction and types */
    Range sizes;
    guint64 excess; /* of all that was sent over all that was received */
} Claims;

#define NO_RANGE ((Range){G_MAXUINT64, 0})

static void widen(Range *range, Range other) {
    *range = (Range){MIN(range->least, other.least), MAX(range->most, other.most)};
}

static void merge_claims(gpointer sum, gconstpointer item) {
    Claims *claims = sum;
    const Claims *other = item;
    claims->n_heard += other->n_heard;
    claims->n_members = MAX(claims->n_members, other->n_members);
    claims->sort += other->sort;
    claims->excess += other->excess;
    widen(&claims->terms, other->terms);
    widen(&claims->sizes, other->sizes);
}

static void add_share(Claims *claims, guint64 terms, guint64 signature, gint64 bytes) {
    if (bytes < 0)
        return;
    terms = clew_hash_mix(terms, bytes > 0 ? signature : 0);
    claims->sort = clew_hash_mix(claims->sort, terms);
    widen(&claims->terms, (Range){terms, terms});
    widen(&claims->sizes, (Range){(guint64)bytes, (guint64)bytes});
}

static Claims claims_of(const ClewMeeting *meeting, const ClewHistory *part, const guint64 *names,
                        ClewEvent row) {
    static const ClewAttributes none = {-1};
    const ClewAttributes *own = clew_history_attributes(part, row);
    own = own ? own : &none;
    guint32 pid = clew_history_pid(part, row);
    gint64 site = clew_call_code(&part->calls, CLEW_CALLS_SITE, clew_history_start_call(part, row));
    gint64 root = clew_history_type(part, row) == CLEW_MULTICAST
                      ? pid
                      : clew_history_code(part, CLEW_FIELD_PEER, row);
    gint64 bytes = MAX(clew_history_code(part, CLEW_FIELD_BYTES, row), 0);
    guint64 terms = clew_hash_mix(clew_hash_mix(names[site], (guint64)root), own->reduction);
    Claims claims = {.n_heard = 1,
                     .sort = clew_hash_mix(meeting->sites[site], pid),
                     .terms = NO_RANGE,
                     .sizes = NO_RANGE,
                     .excess = (guint64)bytes - (guint64)MAX(own->received_bytes, 0)};
    if (clew_history_type(part, row) == CLEW_READ || own->traits & CLEW_TRAIT_ONLY_RECEIVES)
        claims.excess = -(guint64)bytes;
    add_share(&claims, terms, meeting->signatures[own->signature], bytes);
    add_share(&claims, terms, meeting->signatures[own->received_signature], own->received_bytes);
    return claims;
}

static GArray *list_claims(const ClewMeeting *meeting, const ClewHistory *part) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Claims));
    g_autoptr(ClewCommIndex) comms = clew_comm_index_new(part);
    g_autofree guint64 *names = g_new(guint64, part->calls.sites->len + 1);
    for (guint32 site = 0; site < part->calls.sites->len; site++)
        names[site] = clew_text_identity(clew_dropped_site(part, site)->call);
    CLEW_FOREACH_DROPPED(ClewInstanceTurn, own, part, instance_turns)
    g_array_append_vals(
        all, &(Claims){{{own->lane, own->turn}}, .terms = NO_RANGE, .sizes = NO_RANGE}, 1);
    for (ClewEvent row = 0; row < part->n_operations; row++) {
        guint32 instance = clew_history_instance_index(part, row);
        if (instance >= all->len)
            continue;
        Claims *sum = &g_array_index(all, Claims, instance);
        Claims own = claims_of(meeting, part, names, row);
        const ClewComm *comm = sum->n_heard ? NULL : clew_comm_index_find(comms, row);
        own.n_members = comm ? comm->members->len : 0;
        merge_claims(sum, &own);
    }
    return all;
}

/* Every process with a member sees the same claims in the same order, and so decides alike. */
static gboolean is_to_be_pinned(const ClewSieve *sieve, const Claims *claims) {
    gboolean sizes_differ = claims->sizes.least < claims->sizes.most;
    guint64 traits[] = {claims->key.words[0], claims->sort, sizes_differ != FALSE,
                        claims->excess != 0};
    return claims->n_heard >= claims->n_members &&
           (claims->terms.least < claims->terms.most || sizes_differ) &&
           is_new_sort(sieve, traits, G_N_ELEMENTS(traits));
}

static gboolean sift_collectives(const ClewSieve *sieve, const ClewHistory *part, GError **error) {
    g_autoptr(GArray) claims = list_claims(sieve->meeting, part);
    if (!clew_exchange_sum(sieve->meeting->exchange, claims, merge_claims, error))
        return FALSE;
    g_autofree guint8 *is_pinned = g_malloc0(claims->len + 1);
    gboolean has_pins = FALSE;
    for (guint i = 0; i < claims->len; i++)
        has_pins |= is_pinned[i] = is_to_be_pinned(sieve, &g_array_index(claims, Claims, i)) != 0;
    for (ClewEvent row = 0; has_pins && row < part->n_operations; row++)
        if (is_pinned[MIN(clew_history_instance_index(part, row), claims->len)])
            pin(sieve, part, row);
    return TRUE;
}

gboolean clew_sieve_sift(ClewSieve *sieve, const ClewHistory *part, GError **error) {
    return sift_messages(sieve, part, error) && sift_collectives(sieve, part, error);
}
