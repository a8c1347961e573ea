#include "infer/precedence.h"

guint clew_precedence_sort(const ClewPrecedence *graph, guint64 groups[64]) {
    guint64 before[64] = {0}; /* the letters from which one can be reached, and itself */
    for (guint to = 0; to < 64; to++)
        for (guint from = 0; from < 64; from++)
            before[to] |= (guint64)(from == to || graph->after[from] >> to & 1) << from;
    for (guint via = 0; via < 64; via++)
        for (guint to = 0; to < 64; to++)
            before[to] |= before[to] >> via & 1 ? before[via] : 0;
    guint n_groups = 0;
    for (guint64 left = graph->letters, untried = left; untried;) {
        guint letter = clew_lowest_bit(untried);
        guint64 group = 0;
        for (guint other = 0; other < 64; other++)
            group |= (guint64)(before[other] == before[letter]) << other;
        untried &= untried - 1;
        if ((before[letter] & left) == group) {
            groups[n_groups++] = group;
            untried = left &= ~group;
        }
    }
    return n_groups;
}
