#include "infer/precedence.h"

guint clew_precedence_sort(const ClewPrecedence *graph, guint64 groups[CLEW_GRAPH_LETTERS]) {
    /* For each letter: those from which it can be reached, and itself. */
    guint64 before[CLEW_GRAPH_LETTERS] = {0};
    for (guint to = 0; to < CLEW_GRAPH_LETTERS; to++)
        for (guint from = 0; from < CLEW_GRAPH_LETTERS; from++)
            before[to] |= (guint64)(from == to || graph->after[from] >> to & 1) << from;
    for (guint via = 0; via < CLEW_GRAPH_LETTERS; via++)
        for (guint to = 0; to < CLEW_GRAPH_LETTERS; to++)
            before[to] |= before[to] >> via & 1 ? before[via] : 0;
    guint n_groups = 0;
    for (guint64 left = graph->letters, untried = left; untried;) {
        guint letter = clew_lowest_bit(untried);
        guint64 group = 0;
        for (guint other = 0; other < CLEW_GRAPH_LETTERS; other++)
            group |= (guint64)(before[other] == before[letter]) << other;
        untried &= untried - 1;
        if ((before[letter] & left) == group) {
            groups[n_groups++] = group;
            untried = left &= ~group;
        }
    }
    return n_groups;
}
