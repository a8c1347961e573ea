#include "base/suggestion.h"

#include <string.h>

enum { LONGEST_COMPARED_NAME = 64 };

/* Insertions, deletions, changes and swaps of neighbours; letter case is free. */
static guint edit_distance(const char *a, gsize n, const char *b, gsize m) {
    guint cost[LONGEST_COMPARED_NAME + 1][LONGEST_COMPARED_NAME + 1];
    for (gsize i = 0; i <= n; i++) {
        for (gsize j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (guint)(i + j);
                continue;
            }
            guint change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[n][m];
}

void clew_suggestion_offer(ClewSuggestion *suggestion, const char *candidate) {
    gsize n = strlen(suggestion->wanted);
    gsize m = strlen(candidate);
    if (n > LONGEST_COMPARED_NAME || m > LONGEST_COMPARED_NAME ||
        g_str_equal(suggestion->wanted, candidate))
        return;
    guint distance = edit_distance(suggestion->wanted, n, candidate, m);
    if (distance > (MAX(n, m) + 1) / 3)
        return;
    /* Ties go by spelling, so that the order of the offers does not matter. */
    if (!suggestion->best || distance < suggestion->distance ||
        (distance == suggestion->distance && strcmp(candidate, suggestion->best) < 0)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

char *clew_suggestion_format(const ClewSuggestion *suggestion) {
    if (!suggestion->best)
        return g_strdup("");
    return g_strdup_printf("; did you mean '%s'?", suggestion->best);
}
