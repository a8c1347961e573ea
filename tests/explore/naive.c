#include "naive.h"

#include "programs/script.h"

#include <string.h>

typedef enum { UNMADE, OPEN, MATCHED, DONE } Stage;

typedef struct {
    guint8 n_made;
    guint8 stages[SCRIPT_MOST_CALLS];
    guint8 senders[SCRIPT_MOST_CALLS];
    char order[2 * SCRIPT_MOST_CALLS + 1];
} Rank;

typedef struct {
    Rank ranks[NAIVE_RANKS];
} State;

typedef struct {
    char *const *calls;
    GHashTable *seen;
    GHashTable *orders;
    gboolean deadlocks;
} Search;

static void visit(Search *search, const State *state);

static const char *call_at(const Search *search, int rank, int number) {
    return search->calls[rank] + (gsize)number * SCRIPT_CALL_LENGTH;
}

static gboolean fits(const Search *search, const State *state, int rank, int receive, int sender,
                     int send) {
    const char *wanted = call_at(search, rank, receive);
    const char *sent = call_at(search, sender, send);
    return state->ranks[rank].stages[receive] == OPEN && *wanted != SCRIPT_BSEND &&
           state->ranks[sender].stages[send] == OPEN && *sent == SCRIPT_BSEND &&
           sent[1] == '0' + rank && (wanted[1] == SCRIPT_ANY || wanted[1] == '0' + sender) &&
           (wanted[2] == SCRIPT_ANY || wanted[2] == sent[2]);
}

/* Neither a message nor a receive overtakes one that would do as well. */
static gboolean try_match(Search *search, State state, int rank, int receive, int sender) {
    int send = 0;
    while (send < state.ranks[sender].n_made && !fits(search, &state, rank, receive, sender, send))
        send++;
    if (send == state.ranks[sender].n_made)
        return FALSE;
    for (int earlier = 0; earlier < receive; earlier++)
        if (fits(search, &state, rank, earlier, sender, send))
            return FALSE;
    state.ranks[sender].stages[send] = DONE;
    state.ranks[rank].stages[receive] = MATCHED;
    state.ranks[rank].senders[receive] = (guint8)sender;
    visit(search, &state);
    return TRUE;
}

static gboolean try_completion(Search *search, State state, int rank, int receive) {
    Rank *own = &state.ranks[rank];
    if (own->stages[receive] != MATCHED)
        return FALSE;
    own->stages[receive] = own->stages[own->n_made - 1] = DONE;
    note_completion(strchr(own->order, '\0'), own->senders[receive], receive);
    visit(search, &state);
    return TRUE;
}

static gboolean try_step(Search *search, State state, int rank) {
    Rank *own = &state.ranks[rank];
    int last = own->n_made - 1;
    int call = last < 0 || own->stages[last] == DONE ? 0 : *call_at(search, rank, last);
    gboolean has_moved = FALSE;
    if (call == SCRIPT_RECV || call == SCRIPT_PROBE)
        return try_completion(search, state, rank, last);
    if (call == SCRIPT_WAIT || call == SCRIPT_WAITANY) {
        for (int i = 0; i < last; i++) {
            if (*call_at(search, rank, i) != SCRIPT_IRECV || own->stages[i] == DONE)
                continue;
            has_moved |= try_completion(search, state, rank, i);
            if (call == SCRIPT_WAIT)
                break;
        }
        return has_moved;
    }
    if (!*call_at(search, rank, own->n_made))
        return FALSE;
    own->stages[own->n_made++] = OPEN;
    visit(search, &state);
    return TRUE;
}

static void note_end(Search *search, const State *state) {
    GString *line = g_string_new(NULL);
    for (int rank = 0; rank < NAIVE_RANKS; rank++) {
        const Rank *own = &state->ranks[rank];
        g_string_append_printf(line, "%s%s", rank ? "," : "", own->order);
        for (int i = 0; *call_at(search, rank, i); i++)
            search->deadlocks |= own->stages[i] != DONE;
    }
    g_hash_table_add(search->orders, g_string_free(line, FALSE));
}

static void visit(Search *search, const State *state) {
    if (search->deadlocks || !g_hash_table_add(search->seen, g_bytes_new(state, sizeof *state)))
        return;
    gboolean has_moved = FALSE;
    for (int rank = 0; rank < NAIVE_RANKS; rank++) {
        has_moved |= try_step(search, *state, rank);
        for (int receive = 0; receive < state->ranks[rank].n_made; receive++)
            for (int sender = 0; sender < NAIVE_RANKS; sender++)
                has_moved |= try_match(search, *state, rank, receive, sender);
    }
    if (!has_moved)
        note_end(search, state);
}

GHashTable *list_orders_naively(char *const *calls) {
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {calls, seen, orders};
    visit(&search, &(State){0});
    return search.deadlocks ? NULL : g_steal_pointer(&orders);
}
