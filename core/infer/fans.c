#include "infer/fans.h"

#include "base/flat-map.h"
#include "base/hash.h"
#include "infer/deed.h"

static guint32 peer_of(const ClewHistory *history, ClewEvent event) {
    ClewEvent partner = clew_history_other_end(history, event);
    return partner == CLEW_NONE ? CLEW_NONE : clew_history_pid(history, partner);
}

/* Not if it is a mere worker, and not if it has all ranks for neighbours. */
static gboolean has_some_neighbours(const ClewHistory *history, guint32 pid) {
    g_auto(ClewFlatMap) peers = {0};
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++)
        if (peer_of(history, event) != CLEW_NONE)
            clew_flat_map_at(&peers, clew_hash_mix(0, peer_of(history, event)), 0);
    return peers.count > 1 && peers.count < history->n_procs - 1;
}

guint64 *clew_find_fans(const ClewHistory *history) {
    if (history->n_procs < 4 || !has_some_neighbours(history, 1))
        return NULL;
    guint64 *fans = clew_bits_new(history->n_events);
    for (ClewEvent event = 0, start = 0; event < history->first[1]; event++) {
        if (peer_of(history, event) != event - start + 1 ||
            clew_history_type(history, event) != clew_history_type(history, start))
            start = peer_of(history, event) == 1 ? event : event + 1;
        if (start <= event && clew_is_racy(history, event))
            start = event + 1;
        if (event + 2 != start + history->n_procs)
            continue;
        for (; start <= event; start++) {
            clew_bits_set(fans, start);
            clew_bits_set(fans, history->link[start]);
        }
    }
    return fans;
}
