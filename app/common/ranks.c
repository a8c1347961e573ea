#include "common/ranks.h"

#include "base/containers/id-set.h"
#include "formats/facts.h"

GArray *clew_parse_ranks(const char *text, guint32 n_ranks) {
    g_autoptr(GArray) ranks = clew_ids_new();
    g_autoptr(GString) set = g_string_new(text);
    if (g_str_equal(text, "all"))
        g_string_printf(set, "0..%u", n_ranks - 1);
    g_string_replace(set, " ", "", 0);
    g_string_replace(set, "-", "..", 0);
    if (*set->str != '{')
        g_string_append_c(g_string_prepend_c(set, '{'), '}');
    if (!clew_parse_rank_set(set->str, ranks) || ranks->len == 0)
        return NULL;
    clew_ids_sort_unique(ranks);
    return clew_ids_get(ranks, ranks->len - 1) < n_ranks ? g_steal_pointer(&ranks) : NULL;
}
