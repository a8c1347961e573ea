/* Only what a rank does for the first time joins symbols, so that a later fault joins none. */
#include "infer/model/families.h"

#include "infer/model/follows.h"
#include "infer/model/window-loops.h"
#include "infer/rules/majority.h"

typedef struct {
    guint32 seen_on; /* the last rank that used it, plus 1 */
    guint32 n_events;
    guint32 n_answers; /* to a wildcard receive that has heard from several ranks */
    guint32 request;   /* the symbol of such a receive */
    guint32 source;    /* of a wildcard's messages on that rank; CLEW_NONE if there are several */
} Use;

typedef struct {
    const ClewSpelling *spelling;
    ClewKinship *kin;
    Use *uses;        /* by symbol */
    guint32 *seen_on; /* by channel */
    GArray *starts;   /* ClewEdge: symbols whose channels a rank first used one after the other */
} Survey;

static guint32 family_of(ClewKinship *kin, guint32 symbol) {
    while (kin[symbol].family != symbol)
        symbol = kin[symbol].family = kin[kin[symbol].family].family;
    return symbol;
}

void clew_join_families(ClewKinship *kin, guint32 a, guint32 b) {
    a = family_of(kin, a);
    b = family_of(kin, b);
    kin[MAX(a, b)].family = MIN(a, b);
}

gboolean clew_is_answer(const ClewSpelling *spelling, guint32 pid, guint32 position) {
    if (position == spelling->first[pid] ||
        clew_symbol_at(spelling, position)->key.type != CLEW_WRITE ||
        clew_symbol_at(spelling, position - 1)->key.type != CLEW_READ)
        return FALSE;
    return clew_channel_at(spelling, position)->peer ==
           clew_history_integer(spelling->history, CLEW_FIELD_PEER, spelling->rows[position - 1]);
}

/* Whether a collective comes between the two ends of a message. It looks as far as an exchange with
 * 26 neighbours reaches. */
static gboolean crosses_collective(const ClewSpelling *spelling, guint32 a, guint32 b) {
    enum { REACH = 64 };
    const ClewHistory *history = spelling->history;
    gboolean sends = clew_symbol_at(spelling, a)->key.type == CLEW_WRITE;
    ClewEvent send = spelling->rows[sends ? a : b];
    ClewEvent receive = spelling->rows[sends ? b : a];
    ClewEvent end = MIN(send + REACH, history->first[clew_history_pid(history, send) + 1]);
    while (send < end && !clew_history_instance(history, send))
        send++;
    return send < end && clew_type_is_message(clew_symbol_at(spelling, a)->key.type) &&
           clew_history_member_on(history, clew_history_instance(history, send),
                                  clew_history_pid(history, receive)) < receive;
}

static void note_use(const Survey *survey, guint32 pid, guint32 at) {
    const ClewSpelling *spelling = survey->spelling;
    guint32 symbol = clew_channel_at(spelling, at)->symbol;
    Use *use = &survey->uses[symbol];
    gboolean is_first = use->seen_on != pid + 1;
    guint32 partner = is_first ? clew_partner_at(spelling, at) : CLEW_NONE;
    if (partner != CLEW_NONE && !crosses_collective(spelling, at, partner))
        clew_join_families(survey->kin, symbol, clew_channel_at(spelling, partner)->symbol);
    if (clew_symbol(spelling, symbol)->key.is_wildcard) {
        guint32 source = clew_key_at(spelling, at).peer;
        use->source = is_first || source == use->source ? source : CLEW_NONE;
    }
    use->seen_on = pid + 1;
    use->n_events++;
}

static gint64 thread_at(const ClewSpelling *spelling, guint32 position) {
    return clew_history_code(spelling->history, CLEW_FIELD_THREAD, spelling->rows[position]);
}

/* Looks at an event and the one before it. */
static void note_step(const Survey *survey, guint32 pid, guint32 at, gboolean are_new) {
    const ClewSpelling *spelling = survey->spelling;
    guint32 a = clew_channel_at(spelling, at - 1)->symbol;
    guint32 b = clew_channel_at(spelling, at)->symbol;
    const ClewCallSymbol *before = clew_symbol(spelling, a);
    const ClewCallSymbol *symbol = clew_symbol(spelling, b);
    gboolean are_messages =
        clew_type_is_message(before->key.type) && clew_type_is_message(symbol->key.type);
    if (are_new && clew_type_names_peer(before->key.type) && clew_type_names_peer(symbol->key.type))
        g_array_append_vals(survey->starts, &(ClewEdge){a, b}, 1);
    if (before->is_chosen && symbol->is_chosen && before->path == symbol->path)
        clew_join_families(survey->kin, a, b);
    if (are_messages && thread_at(spelling, at - 1) != thread_at(spelling, at)) {
        clew_join_families(survey->kin, a, b);
        survey->kin[b].is_racy = survey->kin[b].is_uncut = TRUE;
    }
    if (before->key.is_wildcard && clew_is_answer(spelling, pid, at)) {
        survey->uses[b].n_answers++;
        survey->uses[b].request = a;
    }
}

static void survey_rank(const Survey *survey, guint32 pid) {
    const ClewSpelling *spelling = survey->spelling;
    gboolean was_new = FALSE;
    for (guint32 at = spelling->first[pid]; at < spelling->first[pid + 1]; at++) {
        guint32 token = spelling->tokens[at];
        gboolean is_new = survey->seen_on[token] != pid + 1;
        survey->seen_on[token] = pid + 1;
        note_use(survey, pid, at);
        if (at > spelling->first[pid])
            note_step(survey, pid, at, was_new && is_new);
        was_new = is_new || (was_new && token == spelling->tokens[at - 1]);
    }
}

/* A server answers whoever asks, so its clients go each at their own pace. */
static void join_answers(const Survey *survey, guint32 symbol) {
    const Use *use = &survey->uses[symbol];
    if (use->n_answers == 0 || use->n_events - use->n_answers > clew_few_of(use->n_events) ||
        survey->uses[use->request].source != CLEW_NONE)
        return;
    clew_join_families(survey->kin, symbol, use->request);
    survey->kin[symbol].is_uncut = TRUE;
}

/* Families are interleaved if a rank comes back to one with a channel that it has not yet used. */
static void join_interleaved(const Survey *survey) {
    g_autoptr(ClewFollows) follows = clew_follows_new();
    for (guint i = 0; i < survey->starts->len; i++) {
        ClewEdge start = g_array_index(survey->starts, ClewEdge, i);
        clew_follows_add(follows, family_of(survey->kin, start.from),
                         family_of(survey->kin, start.to));
    }
    g_autoptr(GArray) order = clew_follows_order(follows);
    g_autoptr(GArray) loops = clew_follows_loops(follows, order);
    for (guint32 i = 0, at = 0; i < loops->len; i++) {
        ClewLoopSpan loop = g_array_index(loops, ClewLoopSpan, i);
        for (at = MAX(at, loop.first); at < loop.last; at++)
            clew_join_families(survey->kin, clew_ids_get(order, at), clew_ids_get(order, at + 1));
    }
}

ClewKinship *clew_find_families(const ClewSpelling *spelling) {
    guint n_symbols = spelling->symbols->len;
    ClewKinship *kin = g_new0(ClewKinship, n_symbols + 1);
    g_autofree Use *uses = g_new0(Use, n_symbols + 1);
    g_autofree guint32 *seen_on = g_new0(guint32, spelling->channels->len + 1);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(ClewEdge));
    Survey survey = {spelling, kin, uses, seen_on, starts};
    for (guint32 symbol = 0; symbol < n_symbols; symbol++)
        kin[symbol] = (ClewKinship){symbol, clew_symbol(spelling, symbol)->is_racy};
    for (guint32 pid = 0; pid < spelling->history->n_procs; pid++)
        survey_rank(&survey, pid);
    for (guint32 symbol = 0; symbol < n_symbols; symbol++)
        join_answers(&survey, symbol);
    clew_join_window_loops(spelling, kin);
    join_interleaved(&survey);
    for (guint32 symbol = 0; symbol < n_symbols; symbol++) {
        guint32 family = kin[symbol].family = family_of(kin, symbol);
        kin[family].is_racy |= kin[symbol].is_racy;
        kin[family].is_uncut |= kin[symbol].is_uncut;
        kin[family].polls |= kin[symbol].polls;
    }
    return kin;
}
